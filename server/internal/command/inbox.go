package command

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/posydb/posy/server/internal/resp"
)

// A letter is something that a client is sent without asking. It never changes,
// so many clients can share one.
type letter struct {
	size  int // about the bytes that write writes
	write func(*resp.Writer)
}

// An inbox takes letters from any goroutine. Only the client's own writes them
// out, between replies, so a sender never waits for a socket.
type inbox struct {
	due        atomic.Bool // there are letters, or a wait has ended
	subscriber atomic.Bool // the pubsub output limit applies

	mu        sync.Mutex
	letters   []*letter
	size      int64
	overSince time.Time // the soft limit; zero while under it
}

// deliver queues a letter, or drops a client that has left too much unread. It
// may be called with any locks held.
func (c *Client) deliver(l *letter) {
	if c.peer == nil || c.killed.Load() {
		return
	}
	in := &c.inbox
	in.mu.Lock()
	in.letters, in.size = append(in.letters, l), in.size+int64(l.size)
	tooMuch := c.pastOutputLimit(in.size + int64(c.peer.Unsent()))
	in.mu.Unlock()
	if tooMuch {
		c.engine.logger.Warn("closing a client whose unread messages pass client-output-buffer-limit", "client", c.peer.RemoteAddr().String())
		c.kill()
	} else {
		c.wake()
	}
}

func (c *Client) pastOutputLimit(unread int64) bool {
	settings, in := c.engine.Config(), &c.inbox
	if !in.subscriber.Load() {
		return settings.OutputLimit > 0 && unread > settings.OutputLimit
	}
	switch limit := settings.PubSubLimit; {
	case limit.Hard > 0 && unread > limit.Hard:
		return true
	case limit.Soft == 0 || unread <= limit.Soft:
		in.overSince = time.Time{}
	case in.overSince.IsZero():
		in.overSince = c.engine.now()
	default:
		return c.engine.now().Sub(in.overSince) > limit.SoftFor
	}
	return false
}

func (c *Client) wake() {
	if !c.inbox.due.Swap(true) {
		c.onWake()
	}
}

// Collect writes out the client's letters, and the reply that it has waited for.
func (c *Client) Collect() {
	if c.inbox.due.Load() {
		c.inbox.due.Store(false)
		c.resume()
		c.readLetters()
	}
}

func (c *Client) readLetters() {
	in := &c.inbox
	in.mu.Lock()
	letters := in.letters
	in.letters, in.size = nil, 0
	in.mu.Unlock()
	start := c.out.Len()
	for _, l := range letters {
		l.write(&c.out)
	}
	c.meter.bytesOut += int64(c.out.Len() - start)
}
