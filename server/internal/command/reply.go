package command

import (
	"iter"
	"strings"
)

// replyFlag writes 1 or 0. Redis keeps these integers in RESP3 too.
func (c *Client) replyFlag(flag bool) {
	if flag {
		c.out.Int(1)
	} else {
		c.out.Int(0)
	}
}

// replyBulks writes each item, with no header, and returns how many there were.
func (c *Client) replyBulks(items iter.Seq[[]byte]) (n int) {
	for item := range items {
		if c.out.Bulk(item); c.out.Overflowed() {
			break
		}
		n++
	}
	return n
}

// replyError writes an error and counts it for INFO.
func (c *Client) replyError(err error) {
	text := errorText(err)
	c.out.Error(text)
	code, _, _ := strings.Cut(text, " ")
	c.engine.stats.countError(code)
}

// checkRoom refuses a request for more elements than a reply could hold. It is
// for counts that the data does not bound.
func (c *Client) checkRoom(elements int) error {
	const (
		smallestElement = len("$0\r\n\r\n")
		largestReply    = 1 << 30 // applies even if the client has no limit
	)
	if elements > min(c.out.Room(), largestReply)/smallestElement {
		return errOutOfRange
	}
	return nil
}
