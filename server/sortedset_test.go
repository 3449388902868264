package server_test

import (
	"fmt"
	"testing"

	"github.com/posydb/posy/server"
)

func TestSortedSetWaitersAreServedInOrder(t *testing.T) {
	srv := start(t, server.Options{})
	writer := dial(t, srv, "memory")
	var waiters []client
	for _, line := range []string{"BZPOPMAX other z 0", "BZMPOP 0 1 z MIN COUNT 2", "BZPOPMIN z 0", "BZPOPMIN z 0"} {
		c := dial(t, srv, "memory")
		c.write(line + "\r\n")
		waiters = append(waiters, c)
		writer.await("INFO clients", fmt.Sprint("blocked_clients:", len(waiters)))
	}
	writer.want("SET z of-another-type", "+OK")
	writer.want("ZADD new 1 a 2 b 3 c 4 d", ":4")
	writer.want("RENAME new z", "+OK")
	writer.want("EXISTS z", ":0")
	waiters[0].wantReplies(`["z", "d", "4"]`)
	waiters[1].wantReplies(`["z", [["a", "1"], ["b", "2"]]]`)
	waiters[2].wantReplies(`["z", "c", "3"]`)
	writer.want("ZINCRBY z 5 e", `"5"`)
	waiters[3].wantReplies(`["z", "e", "5"]`)
}
