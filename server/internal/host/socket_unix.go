//go:build unix

package host

import (
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/posydb/posy/server/internal/resp"
)

const (
	// A connection is brisk once this many reads in a row have come within
	// recheckAfter. See feed.
	briskReads   = 16
	recheckAfter = 20 * time.Millisecond
)

// unixSocket works on the descriptor, so that it can write without waiting, and
// wait to read without holding a buffer.
type unixSocket struct {
	net.Conn
	raw    syscall.RawConn
	hungUp atomic.Bool
	woken  atomic.Bool

	// The callback for raw.Write is made once, and talks through the other fields.
	writeOnce func(fd uintptr) (done bool)
	pending   []byte
	written   int
}

func newSocket(conn net.Conn) socket {
	if system, ok := conn.(syscall.Conn); ok {
		if raw, err := system.SyscallConn(); err == nil {
			s := &unixSocket{Conn: conn, raw: raw}
			s.writeOnce = s.writeTo
			return s
		}
	}
	return portableSocket{conn}
}

// feed saves one system call in three for a client that awaits each reply. Go
// reads until the socket says that it is empty, and only then waits. But a read
// that did not fill its buffer has said as much, so a brisk connection waits at
// once. It can then miss an end of input that came along with the last bytes, so
// it does that under a deadline, after which it reads in the usual way.
func (s *unixSocket) feed(in *resp.Reader, consume func(n int) bool) {
	var pace pace
	read := func(fd uintptr) (done bool) {
		for {
			space := in.Space()
			n, err := syscall.Read(int(fd), space)
			if n <= 0 {
				if in.Release(); errors.Is(err, syscall.EINTR) {
					continue
				}
				return !errors.Is(err, syscall.EAGAIN)
			}
			if in.Filled(n); !consume(n) {
				return true
			}
			if n < len(space) && pace.brisk(s.Conn) {
				if in.Release(); s.woken.Load() {
					s.wake() // brisk may have undone its deadline
				}
				return false
			}
		}
	}
	for {
		err := s.raw.Read(read)
		// hungUp is read after this, which may have undone hangUp's deadline.
		_ = s.SetReadDeadline(time.Time{})
		if !errors.Is(err, os.ErrDeadlineExceeded) || s.hungUp.Load() {
			return
		}
		if pace.reads = 0; s.woken.Swap(false) && !consume(0) {
			return
		}
	}
}

// pace tells brisk connections from those for which a timer would cost more than
// it saves.
type pace struct {
	reads int
	since time.Time
}

// brisk counts a read. When it first reports true it sets the read deadline.
func (p *pace) brisk(conn net.Conn) bool {
	switch p.reads++; p.reads {
	case 1:
		p.since = time.Now()
	case briskReads:
		if now := time.Now(); now.Sub(p.since) > recheckAfter || conn.SetReadDeadline(now.Add(recheckAfter)) != nil {
			p.reads = 0
		}
	}
	return p.reads >= briskReads
}

func (s *unixSocket) tryWrite(p []byte) int {
	s.pending, s.written = p, 0
	_ = s.raw.Write(s.writeOnce)
	s.pending = nil
	return max(s.written, 0)
}

func (s *unixSocket) writeTo(fd uintptr) (done bool) {
	s.written, _ = syscall.Write(int(fd), s.pending)
	return true
}

func (s *unixSocket) hangUp() {
	s.hungUp.Store(true)
	_ = s.SetDeadline(longAgo)
}

func (s *unixSocket) wake() {
	s.woken.Store(true)
	_ = s.SetReadDeadline(longAgo)
}

func (s *unixSocket) ended() (ended bool) {
	closed := s.raw.Control(func(fd uintptr) { ended = peerHasHungUp(fd) })
	return ended || closed != nil
}
