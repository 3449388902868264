package server_test

import (
	"testing"

	"github.com/posydb/posy/server"
)

// A connection changes how it reads after some quick exchanges. An end of input
// that comes along with the last command must be seen before, at and after that.
func TestEndOfInputAfterQuickExchanges(t *testing.T) {
	srv := start(t, server.Options{})
	for exchanges := 0; exchanges < 40; exchanges += 3 {
		c := dial(t, srv, "tcp")
		for range exchanges {
			c.want("PING", "+PONG")
		}
		c.write("PING\r\n")
		c.closeWrite()
		c.wantReplies("+PONG")
		c.wantEnd()
	}
}
