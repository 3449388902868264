package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"net"
	"time"

	"github.com/posydb/posy/server/internal/resp"
)

// patience turns a server that hangs into an error.
const patience = 30 * time.Second

// Conn is a minimal client. An error reply is a value, not a Go error. One
// goroutine may Send while another Receives; each gives up after 30 seconds.
type Conn struct {
	conn    net.Conn
	replies *bufio.Reader
}

// NewConn returns a client that speaks over conn and sets its deadlines.
func NewConn(conn net.Conn) *Conn {
	return &Conn{conn: conn, replies: bufio.NewReader(conn)}
}

// Send writes a command without waiting for its reply.
func (c *Conn) Send(args ...string) error {
	if len(args) == 0 {
		return errors.New("transcript: empty command")
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(patience)) // Write reports a closed connection
	_, err := c.conn.Write(resp.AppendCommand(nil, args...))
	return err
}

// Receive reads the next reply.
func (c *Conn) Receive() (resp.Value, error) {
	_ = c.conn.SetReadDeadline(time.Now().Add(patience)) // replies may outlast the connection
	return resp.ReadValue(c.replies)
}

// Do sends a command and reads its reply.
func (c *Conn) Do(args ...string) (resp.Value, error) {
	if err := c.Send(args...); err != nil {
		return resp.Value{}, err
	}
	return c.Receive()
}

// Ask runs a command line, quoted as in a transcript, and renders the reply.
func (c *Conn) Ask(line string) (string, error) { return c.ask(Exact, line) }

// Close closes the connection.
func (c *Conn) Close() error { return c.conn.Close() }

func (c *Conn) ask(mode Mode, line string) (string, error) {
	v, err := c.Do(Split(line)...)
	if err != nil {
		return "", err
	}
	if mode == ErrorCode && v.Kind == resp.KindError {
		v.Text, _, _ = bytes.Cut(v.Text, []byte(" "))
	}
	return render(v, mode == Unordered), nil
}
