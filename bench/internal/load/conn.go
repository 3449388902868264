package load

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// patience is how long a server may stay silent before it counts as stuck.
const patience = time.Minute

// maxReply bounds the memory that one reply can take.
const maxReply = 64 << 20

// Endpoint says how to reach a server.
type Endpoint struct {
	Addr     string
	Password string
}

// Conn is a plain connection, for one command at a time.
type Conn struct {
	net.Conn
	replies *bufio.Reader
}

// Dial opens a connection.
func (e Endpoint) Dial(ctx context.Context) (*Conn, error) {
	socket, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, "tcp", e.Addr)
	if err != nil {
		return nil, err
	}
	conn := &Conn{socket, bufio.NewReaderSize(socket, 256)}
	if e.Password != "" {
		if _, err := conn.Do("AUTH", e.Password); err != nil {
			conn.Close()
			return nil, err
		}
	}
	return conn, nil
}

// Do runs one command on a connection of its own.
func (e Endpoint) Do(ctx context.Context, args ...string) (string, error) {
	conn, err := e.Dial(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	return conn.Do(args...)
}

// Do runs a command whose reply is a status, an integer or a string.
func (c *Conn) Do(args ...string) (string, error) {
	_ = c.SetDeadline(time.Now().Add(patience))
	defer func() { _ = c.SetDeadline(time.Time{}) }()
	if _, err := c.Write(appendCommand(nil, args)); err != nil {
		return "", err
	}
	line, err := c.replies.ReadSlice('\n')
	if err != nil {
		return "", fmt.Errorf("%s: %w", args[0], err)
	}
	if line[0] == '+' || line[0] == ':' {
		return strings.TrimSpace(string(line[1:])), nil
	}
	length, n := header(line, '$')
	if n <= 0 || length > maxReply {
		return "", fmt.Errorf("%s: got %.100q", args[0], line)
	}
	text := make([]byte, length+2)
	_, err = io.ReadFull(c.replies, text)
	return string(text[:length]), err
}

// hangUp lets the server finish the requests in flight, so that none of them
// can create a key after the keys have been cleaned up.
func hangUp(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok && tcp.CloseWrite() == nil {
		_ = conn.SetReadDeadline(time.Now().Add(2 * time.Second))
		_, _ = io.Copy(io.Discard, conn)
	}
	conn.Close()
}
