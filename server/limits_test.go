package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

// withLimit runs a test with a setting given at the start, and with it changed
// under a client that is already connected.
func withLimit(t *testing.T, name, value string, test func(srv *server.Server, c client)) {
	t.Helper()
	t.Run("at the start", func(t *testing.T) {
		srv := start(t, server.Options{Config: map[string]string{name: value}})
		c := dial(t, srv, "tcp")
		c.want("PING", "+PONG")
		test(srv, c)
	})
	t.Run("by CONFIG SET", func(t *testing.T) {
		srv := start(t, server.Options{})
		c := dial(t, srv, "tcp")
		c.want("PING", "+PONG")
		_, err := srv.Do(t.Context(), "CONFIG", "SET", name, value)
		check(t, err)
		test(srv, c)
	})
}

func TestDefaultLimits(t *testing.T) {
	c := dial(t, start(t, server.Options{}), "tcp")
	for name, value := range map[string]int64{
		"proto-max-bulk-len": 512 << 20, "client-query-buffer-limit": 1 << 30, "maxclients": 10_000, "bf-max-size": 4 << 30,
	} {
		c.want("CONFIG GET "+name, fmt.Sprintf(`["%s", "%d"]`, name, value))
	}
}

func TestBulkLimit(t *testing.T) {
	withLimit(t, "proto-max-bulk-len", "1mb", func(srv *server.Server, c client) {
		c.setLarge()
		c.write("*3\r\n$3\r\nSET\r\n$5\r\nlarge\r\n$1048577\r\n")
		c.wantReplies("-ERR Protocol error: invalid bulk length")
		c.wantEnd()
		dial(c.t, srv, "tcp").want("STRLEN large", ":1048576")
	})
}

func TestALimitAppliesFromTheNextCommand(t *testing.T) {
	c := dial(t, start(t, server.Options{Config: map[string]string{"proto-max-bulk-len": "1mb"}}), "tcp")
	c.write("CONFIG SET proto-max-bulk-len 2mb\r\n" + request("SET", "k", strings.Repeat("v", 2*megabyte)))
	c.wantReplies("+OK", "+OK")
}

func TestRequestLimit(t *testing.T) {
	withLimit(t, "client-query-buffer-limit", "1mb", func(srv *server.Server, c client) {
		half := strings.Repeat("v", megabyte/2)
		c.write(strings.Repeat(request("SET", "k", half), 3))
		c.wantReplies("+OK", "+OK", "+OK")
		c.write(strings.TrimSuffix(request("SADD", "s", half, half), half+"\r\n"))
		c.wantReplies("-ERR the request is larger than client-query-buffer-limit")
		c.wantEnd()
		dial(c.t, srv, "tcp").want("EXISTS s", ":0")
	})
}

func TestTransactionLimit(t *testing.T) {
	withLimit(t, "client-query-buffer-limit", "1mb", func(_ *server.Server, c client) {
		c.write("MULTI\r\n" + strings.Repeat(request("SET", "k", strings.Repeat("v", megabyte/2)), 2))
		c.wantReplies("+OK", "+QUEUED", "-ERR the transaction is larger than client-query-buffer-limit")
		c.want("EXEC", "-EXECABORT Transaction discarded because of previous errors.")
		c.want("EXISTS k", ":0")
	})
}

func TestUnreadRepliesLimit(t *testing.T) {
	withLimit(t, "client-output-buffer-limit", "normal 4mb 0 0", func(srv *server.Server, c client) {
		reply := c.setLarge()
		for range 6 { // replies that are read do not add up
			c.write("GET large\r\n")
			c.wantRaw(reply)
		}
		bystander := dial(c.t, srv, "tcp")
		bystander.want("PING", "+PONG")
		c.write(getFlood + "DEL large\r\n")
		bystander.await("INFO clients", `connected_clients:1\x0d`)
		if replies := c.skipToEnd(); replies >= flood {
			c.t.Errorf("all %d replies came", replies)
		}
		bystander.want("EXISTS large", ":1")

		_, err := srv.Do(c.t.Context(), "MGET", "large", "large", "large", "large")
		wantError(c.t, err, "client-output-buffer-limit")
	})
}

func TestClientLimit(t *testing.T) {
	withLimit(t, "maxclients", "2", func(srv *server.Server, c client) {
		second := dial(c.t, srv, "memory")
		for _, network := range []string{"tcp", "memory"} {
			extra := dial(c.t, srv, network)
			extra.wantReplies("-ERR max number of clients reached")
			extra.wantEnd()
		}
		c.await("INFO stats", `rejected_connections:2\x0d`)
		second.want("QUIT", "+OK")
		second.wantEnd()
		dial(c.t, srv, "tcp").want("PING", "+PONG")
	})
}

func TestAClientCountsWhileItHoldsReplies(t *testing.T) {
	srv := start(t, server.Options{})
	c, other := dial(t, srv, "memory"), dial(t, srv, "tcp")
	c.setLarge()
	c.write(getFlood + "QUIT\r\n")
	other.await("INFO commandstats", "cmdstat_quit")
	other.want("CLIENT KILL TYPE normal", ":1")
	if replies := c.skipToEnd(); replies >= flood {
		t.Errorf("all %d replies came", replies)
	}
}

func TestFilterLimit(t *testing.T) {
	withLimit(t, "bf-max-size", "4kb", func(_ *server.Server, c client) {
		if got, _ := c.Ask("BF.RESERVE f 0.01 10000"); !strings.HasPrefix(got, "-") {
			c.t.Errorf("reserving past the limit gave %s", got)
		}
		c.want("EXISTS f", ":0")
		for i := range 10_000 {
			before, _ := c.Ask("BF.INFO f")
			if got, _ := c.Ask(fmt.Sprint("BF.ADD f ", i)); strings.HasPrefix(got, "-") {
				c.want("BF.INFO f", before)
				c.want("BF.EXISTS f 0", ":1")
				return
			}
		}
		c.t.Error("the filter grew past the limit")
	})
}

func TestDrawsAreRefusedByTheSizeOfTheirReply(t *testing.T) {
	const refusal = "-ERR value is out of range"
	member := strings.Repeat("m", 100)
	for _, limit := range []string{"normal 1gb 0 0", "normal 0 0 0"} {
		c := dial(t, start(t, server.Options{Config: map[string]string{"client-output-buffer-limit": limit}}), "memory")
		c.want("SADD s "+member, ":1")
		c.want("ZADD z 1 "+member, ":1")
		allocated := allocatedBy(func() {
			c.want("SRANDMEMBER s -20000000", refusal)
			c.want("ZRANDMEMBER z -20000000 WITHSCORES", refusal)
			c.want(`EVAL "return redis.pcall('SRANDMEMBER', 's', -20000000)" 0`, refusal)
		})
		if allocated > 4*megabyte {
			t.Errorf("with the limit %q, refusing took %d bytes", limit, allocated)
		}
	}
}

func TestDrawsThatFitAreAnswered(t *testing.T) {
	srv := start(t, server.Options{Config: map[string]string{"client-output-buffer-limit": "normal 1mb 0 0"}})
	c := dial(t, srv, "memory")
	c.want("SADD s a", ":1")
	const fitting = megabyte/len("$1\r\na\r\n") - 1 // the header takes some room
	c.want(fmt.Sprint("SRANDMEMBER s ", -fitting-1), "-ERR value is out of range")
	c.write(fmt.Sprintf("SRANDMEMBER s %d\r\n", -fitting))
	c.wantRaw(fmt.Sprintf("*%d\r\n", fitting) + strings.Repeat("$1\r\na\r\n", fitting))
}

func TestALargeReplyAllocatesInProportion(t *testing.T) {
	const limit = 16 * megabyte
	srv := start(t, server.Options{Config: map[string]string{"client-output-buffer-limit": "normal 16mb 0 0"}})
	_, err := srv.Do(t.Context(), "SET", "k", strings.Repeat("v", 4000))
	check(t, err)
	mget := strings.Fields("MGET" + strings.Repeat(" k", 5000))
	if allocated := allocatedBy(func() { _, err = srv.Do(t.Context(), mget...) }); allocated > 5*limit/2 {
		t.Errorf("reaching a limit of %d bytes took %d", limit, allocated)
	}
	wantError(t, err, "client-output-buffer-limit")
}
