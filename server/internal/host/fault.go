package host

import (
	"io"
	"time"
)

// executeWithFaults runs a request as the engine's hooks direct.
func (c *conn) executeWithFaults(args [][]byte) {
	fault := c.client.Intercept(args)
	if fault.Delay > 0 && !c.pause(fault.Delay) {
		c.client.Finish()
		return
	}
	out := c.client.Out()
	start := out.Len()
	switch {
	case fault.Error != "":
		c.client.Reject(args, fault.Error)
	case !fault.DropBefore:
		c.client.Execute(args)
	}
	if fault.DropAfter && c.client.Blocked() {
		c.dropsAfterWait = true
	} else if fault.DropBefore || fault.DropAfter {
		c.drop(start)
	}
}

// drop ends the connection without the output from start on.
func (c *conn) drop(start int) {
	c.client.Out().Truncate(start)
	c.client.Finish()
	c.dropped = true
}

// pause sends the replies so far and waits. It reports whether the connection is
// to go on.
func (c *conn) pause(d time.Duration) bool {
	c.client.EndBatch()
	c.flush()
	c.answered = 0
	select {
	case <-time.After(d):
		c.client.StartBatch(0)
		c.applyLimits()
		return !c.finished()
	case <-c.host.stopping:
		return false
	}
}

// linger ends the output and discards the input until the client leaves. Closing
// a socket with unread input would reset it, and could lose replies on their way.
func (c *conn) linger() {
	c.client.Close()
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && !c.killed.Load() && half.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, c.Conn)
	}
}
