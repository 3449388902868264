package load

import (
	"context"
	"net"
	"time"
)

// Client drives several connections from one goroutine. After an error it can only be closed.
type Client struct {
	sockets sockets
	streams []stream
}

// stream is the state of one connection.
type stream struct {
	unsent  []byte
	input   []byte
	batches []batch // in flight, oldest first
}

type batch struct {
	wants []Want        // the replies still to come
	due   time.Duration // when it should have been sent
}

// Connect opens a client. With spin, it polls without sleeping, which needs a core of its own.
func (e Endpoint) Connect(ctx context.Context, connections int, spin bool) (*Client, error) {
	var conns []net.Conn
	for range connections {
		conn, err := e.Dial(ctx)
		if err != nil {
			hangUpAll(conns)
			return nil, err
		}
		conns = append(conns, conn.Conn)
	}
	if !spin {
		return NewClient(conns...), nil
	}
	sockets, err := newSpinningSockets(conns)
	if err != nil {
		return nil, err
	}
	return &Client{sockets, make([]stream, connections)}, nil
}

// NewClient returns a client that takes over the connections, and sleeps while it waits.
func NewClient(conns ...net.Conn) *Client {
	return &Client{newSleepingSockets(conns), make([]stream, len(conns))}
}

// Close closes the connections, once the server has finished with them.
func (c *Client) Close() { c.sockets.close() }

// Send runs each pool once, in order, on a connection of its own.
func (e Endpoint) Send(ctx context.Context, pipeline int, pools ...*Pool) error {
	client, err := e.Connect(ctx, 1, false)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, pool := range pools {
		if _, err := client.Run(ctx, pool, Plan{Pipeline: pipeline, Steps: pool.Len()}); err != nil {
			return err
		}
	}
	return nil
}
