package host

import (
	"math"

	"github.com/posydb/posy/server/internal/resp"
)

// strangerOutput is the most bytes of unread replies before authentication.
const strangerOutput = 2 * flushAt

// applyLimits brings the connection in line with the settings, its backlog, and
// whether it has authenticated.
func (c *conn) applyLimits() {
	out, wasStranger := c.client.Out(), c.stranger
	c.settings, c.stranger = c.client.FollowSettings(), c.client.MustAuthenticate()
	c.in.SetLimits(resp.Limits{
		Bulk: c.settings.ProtoMaxBulkLen, Request: c.settings.ClientQueryBufferLimit, Unauthenticated: c.stranger,
	})
	c.outputLimit = c.client.OutputLimit()
	room := roomFor(c.outputLimit, c.outbox.len())
	if c.stranger {
		if !wasStranger {
			c.owed = int64(c.outbox.len() + out.Len())
		}
		if small := roomFor(c.owed+strangerOutput, c.outbox.len()); room == 0 || small < room {
			room = small
		}
	}
	out.SetLimit(room)
}

// roomFor returns a writer's limit, where zero means none.
func roomFor(limit int64, unsent int) int {
	if limit == 0 {
		return 0
	}
	return int(min(max(limit-int64(unsent), 1), math.MaxInt))
}

func (c *conn) dropOverflowed() {
	if c.stranger {
		c.host.engine.WarnSparingly("closing a client that has not authenticated and does not read its replies",
			"client", c.RemoteAddr().String())
	} else {
		c.warn("closing a client whose unread replies pass client-output-buffer-limit")
	}
	c.Kill()
}
