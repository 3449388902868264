package host

import (
	"io"
	"net"

	"github.com/posydb/posy/server/internal/memconn"
	"github.com/posydb/posy/server/internal/resp"
)

// A socket is a connection's I/O.
type socket interface {
	io.Writer
	// read waits for bytes, and puts them in the Space of the connection's Reader.
	read() (n int, err error)
	// tryWrite writes what fits without waiting. It reports no error, since the
	// Write that takes the rest meets it again.
	tryWrite(p []byte) (n int)
}

// portableSocket needs nothing but a net.Conn.
type portableSocket struct {
	net.Conn
	in *resp.Reader
}

func (s portableSocket) read() (int, error) { return s.Read(s.in.Space()) }

func (s portableSocket) tryWrite(p []byte) (n int) {
	if memory, ok := s.Conn.(*memconn.Conn); ok {
		n, _ = memory.TryWrite(p)
	}
	return n
}
