//go:build unix

package host

import (
	"io"
	"net"
	"syscall"

	"github.com/posydb/posy/server/internal/resp"
)

// unixSocket works on the descriptor, so that it can write without waiting, and
// wait to read without holding a buffer.
type unixSocket struct {
	net.Conn
	raw syscall.RawConn
	in  *resp.Reader

	// The callbacks for raw are made once, and talk through the other fields.
	readOnce, writeOnce func(fd uintptr) (done bool)
	pending             []byte
	n                   int
	err                 error
}

func newSocket(conn net.Conn, in *resp.Reader) socket {
	if system, ok := conn.(syscall.Conn); ok {
		if raw, err := system.SyscallConn(); err == nil {
			s := &unixSocket{Conn: conn, raw: raw, in: in}
			s.readOnce, s.writeOnce = s.readFrom, s.writeTo
			return s
		}
	}
	return portableSocket{conn, in}
}

func (s *unixSocket) read() (int, error) {
	switch err := s.raw.Read(s.readOnce); {
	case err != nil:
		return 0, err
	case s.err != nil:
		return 0, s.err
	case s.n == 0:
		return 0, io.EOF
	}
	return s.n, nil
}

func (s *unixSocket) readFrom(fd uintptr) (done bool) {
	for {
		switch s.n, s.err = syscall.Read(int(fd), s.in.Space()); s.err { //nolint:errorlint // a bare Errno
		case syscall.EINTR:
		case syscall.EAGAIN:
			s.in.Release()
			return false
		default:
			return true
		}
	}
}

func (s *unixSocket) tryWrite(p []byte) int {
	s.pending, s.n = p, 0
	_ = s.raw.Write(s.writeOnce)
	s.pending = nil
	return max(s.n, 0)
}

func (s *unixSocket) writeTo(fd uintptr) (done bool) {
	s.n, _ = syscall.Write(int(fd), s.pending)
	return true
}
