// Package memconn provides a buffered in-memory network connection.
//
// Unlike [net.Pipe] it lets a client send a pipeline before it reads any reply.
// It runs no goroutines, and its blocked calls count as durably blocked in
// [testing/synctest].
package memconn

import (
	"net"
	"time"
)

// Conn is one end of a [Pipe]. It is safe for concurrent use.
//
// Calls on a closed Conn fail with [net.ErrClosed], calls past their deadline
// with [os.ErrDeadlineExceeded], and writes that nobody can read with
// [io.ErrClosedPipe].
type Conn struct {
	in, out *stream
}

var _ net.Conn = (*Conn)(nil)

// Pipe returns the two ends of a connection that buffers 1 MiB each way.
func Pipe() (client, server *Conn) {
	up, down := newStream(), newStream()
	return &Conn{in: down, out: up}, &Conn{in: up, out: down}
}

// Read waits for bytes from the peer. It returns [io.EOF] once the peer has
// stopped writing and all that it wrote has been read.
func (c *Conn) Read(p []byte) (int, error) { return c.in.read(p) }

// Write buffers all of p, waiting for room as needed.
// Concurrent writes do not interleave.
func (c *Conn) Write(p []byte) (int, error) { return c.out.write(p) }

// TryWrite buffers as much of p as fits without waiting, which is nothing
// while a Write is under way. A short count is not an error.
func (c *Conn) TryWrite(p []byte) (int, error) { return c.out.tryWrite(p) }

// Ended reports whether the other end has stopped writing, though bytes may be unread.
func (c *Conn) Ended() bool {
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	return c.in.finished
}

// CloseWrite stops writing, and leaves c open for reading.
func (c *Conn) CloseWrite() error { return c.out.finish() }

// Close discards what c has not read and wakes blocked calls at both ends.
// The peer can still read what c has written.
func (c *Conn) Close() error {
	// A peer that has seen io.EOF must find that its writes fail.
	err := c.in.closeReader()
	c.out.closeWriter()
	return err
}

// SetDeadline sets both the read and the write deadline.
func (c *Conn) SetDeadline(t time.Time) error {
	if err := c.SetReadDeadline(t); err != nil {
		return err
	}
	return c.SetWriteDeadline(t)
}

// SetReadDeadline sets the deadline of blocked and future reads. Zero means none.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.in.reader.setDeadline(t) }

// SetWriteDeadline sets the deadline of blocked and future writes. Zero means none.
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.out.writer.setDeadline(t) }

// LocalAddr returns the address "memory:0" on the network "memory".
func (*Conn) LocalAddr() net.Addr { return addr{} }

// RemoteAddr returns the same address as LocalAddr.
func (*Conn) RemoteAddr() net.Addr { return addr{} }

type addr struct{}

func (addr) Network() string { return "memory" }
func (addr) String() string  { return "memory:0" }
