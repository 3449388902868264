package server_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

// A lobby is a server, a client that never waits, and a way to make others.
type lobby struct {
	client
	srv     *server.Server
	connect func() client
}

func inEachLobby(t *testing.T, test func(t *testing.T, l lobby)) {
	t.Helper()
	for _, network := range []string{"tcp", "tls", "memory"} {
		t.Run(network, func(t *testing.T) { test(t, newLobby(t, network, server.Options{})) })
	}
}

func newLobby(t *testing.T, network string, options server.Options) (l lobby) {
	t.Helper()
	if network == "tls" {
		id := newIdentity(t)
		l.srv = id.start(t, options.Config)
		l.connect = func() client { return id.dial(t, l.srv) }
	} else {
		l.srv = start(t, options)
		l.connect = func() client { return dial(t, l.srv, network) }
	}
	l.client = l.connect()
	return l
}

func (l lobby) blocked() (n int) {
	l.t.Helper()
	info, err := l.Do("INFO", "clients")
	check(l.t, err)
	_, rest, _ := strings.Cut(string(info.Text), "\nblocked_clients:")
	_, err = fmt.Sscan(rest, &n)
	check(l.t, err)
	return n
}

func (l lobby) wantBlocked(n int) {
	l.t.Helper()
	if got := l.blocked(); got != n {
		l.t.Fatalf("%d clients are blocked, want %d", got, n)
	}
}

func (l lobby) awaitBlocked(n int) {
	l.t.Helper()
	eventually(l.t, fmt.Sprint(n, " blocked clients"), func() bool { return l.blocked() == n })
}

// wait returns a new client once the lines that it has sent have blocked it.
func (l lobby) wait(lines ...string) client {
	l.t.Helper()
	c, before := l.connect(), l.blocked()
	c.write(strings.Join(lines, "\r\n") + "\r\n")
	l.awaitBlocked(before + 1)
	return c
}

// run sends commands, and fails on an error reply.
func (l lobby) run(lines ...string) {
	l.t.Helper()
	for _, line := range lines {
		if reply, err := l.Ask(line); err != nil || strings.HasPrefix(reply, "-") {
			l.t.Fatalf("%s: %s, %v", line, reply, err)
		}
	}
}

func TestWhoIsServedWhat(t *testing.T) {
	const waits = "" // in place of a reply
	const wrongType = "-WRONGTYPE Operation against a key holding the wrong kind of value"
	type pairs [][2]string
	tests := []struct {
		name    string
		waiters pairs // in order of arrival, with their replies
		writes  string
		after   pairs
	}{
		{"first come, first served",
			pairs{{"BLPOP q 0", `["q", "a"]`}, {"BRPOP q 0", `["q", "b"]`}, {"BLPOP q 0", waits}},
			"RPUSH q a; RPUSH q b", nil},
		{"one push of several elements",
			pairs{{"BRPOP q 0", `["q", "e"]`}, {"BLMPOP 0 1 q LEFT COUNT 2", `["q", ["a", "b"]]`}, {"BLPOP q 0", `["q", "c"]`}},
			"RPUSH q a b c d e", pairs{{"LRANGE q 0 -1", `["d"]`}}},
		{"several keys",
			pairs{{"BLPOP p q 0", `["q", "a"]`}, {"BLPOP q p 0", `["p", "b"]`}, {"BLPOP p 0", `["p", "c"]`}, {"BLPOP q 0", waits}},
			"RPUSH q a; RPUSH p b c", nil},
		{"a repeated key is served once",
			pairs{{"BLPOP q p q 0", `["q", "a"]`}},
			"RPUSH q a b; RPUSH p c", pairs{{"LLEN q", ":1"}, {"LLEN p", ":1"}}},
		{"after a transaction",
			pairs{{"BLPOP q 0", `["q", "b"]`}},
			"MULTI; LPUSH q a; LPUSH q b; EXEC", pairs{{"LRANGE q 0 -1", `["a"]`}}},
		{"after a script",
			pairs{{"BLPOP q 0", `["q", "b"]`}},
			`EVAL "redis.call('LPUSH', 'q', 'a') redis.call('LPUSH', 'q', 'b')" 0`, nil},
		{"a push that is taken back",
			pairs{{"BLPOP q 0", waits}},
			`MULTI; RPUSH q a; DEL q; EXEC; MULTI; RPUSH q a; BLPOP q 0; EXEC; EVAL "redis.call('LPUSH', 'q', 'a') redis.call('LPOP', 'q')" 0`, nil},
		{"a chain of moves",
			pairs{{"BLPOP r 0", `["r", "a"]`}, {"BRPOPLPUSH q r 0", `"a"`}, {"BLMOVE p q LEFT LEFT 0", `"a"`}},
			"RPUSH p a", pairs{{"DBSIZE", ":0"}}},
		{"a cycle of moves",
			pairs{{"BRPOPLPUSH p q 0", `"a"`}, {"BRPOPLPUSH q p 0", `"a"`}, {"BRPOPLPUSH p p 0", `"a"`}, {"BRPOPLPUSH p r 0", `"a"`}},
			"RPUSH p a", pairs{{"KEYS *", `["r"]`}}},
		{"a move to another type passes the element on",
			pairs{{"BRPOPLPUSH q s 0", wrongType}, {"BLPOP q 0", `["q", "a"]`}},
			"SET s v; RPUSH q a", nil},
		{"LMOVE", pairs{{"BLPOP q 0", `["q", "a"]`}}, "RPUSH p a; LMOVE p q LEFT LEFT", nil},
		{"RENAME", pairs{{"BLPOP q 0", `["q", "a"]`}}, "RPUSH p a; RENAME p q", nil},
		{"RENAME over another type", pairs{{"BLPOP q 0", `["q", "a"]`}}, "SET q v; RPUSH p a; RENAME p q", nil},
		{"COPY", pairs{{"BLPOP q 0", `["q", "a"]`}}, "RPUSH p a; COPY p q", pairs{{"KEYS *", `["p"]`}}},
		{"MOVE", pairs{{"BLPOP q 0", `["q", "a"]`}}, "SELECT 1; RPUSH q a; MOVE q 0", nil},
		{"SWAPDB", pairs{{"BLPOP q 0", `["q", "a"]`}}, "SELECT 1; RPUSH q a; SWAPDB 0 1", nil},
		{"SORT STORE", pairs{{"BLPOP q 0", `["q", "1"]`}}, "SADD s 2 1; SORT s STORE q", nil},
		{"RESTORE", pairs{{"BLPOP q 0", `["q", "a"]`}},
			`RPUSH p a; EVAL "redis.call('RESTORE', 'q', 0, redis.call('DUMP', 'p'))" 0`, nil},
		{"another database", pairs{{"BLPOP q 0", waits}}, "SELECT 1; RPUSH q a", nil},
		{"a flush", pairs{{"BLPOP q 0", `["q", "a"]`}}, "FLUSHALL; FLUSHDB; RPUSH q a", nil},
		{"another type",
			pairs{{"BLPOP q 0", waits}, {"BZPOPMIN q 0", `["q", "m", "1"]`}},
			"SET q v; DEL q; ZADD q 1 m; SADD q m", nil},
		{"a list after an expired string",
			pairs{{"BLPOP q 0", `["q", "a"]`}}, "SET q v; PEXPIREAT q 1; RPUSH q a", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inEachLobby(t, func(_ *testing.T, l lobby) {
				var clients []client
				for _, waiter := range tt.waiters {
					clients = append(clients, l.wait(waiter[0]))
				}
				l.run(strings.Split(tt.writes, "; ")...)
				for _, pair := range tt.after {
					l.want(pair[0], pair[1])
				}
				left := 0
				for i, waiter := range tt.waiters {
					if waiter[1] == waits {
						left++
					} else {
						clients[i].wantReplies(waiter[1])
					}
				}
				l.wantBlocked(left)
			})
		})
	}
}

func TestAPipelinedPopFindsTheWaiterServed(t *testing.T) {
	inEachLobby(t, func(_ *testing.T, l lobby) {
		c := l.wait("BLPOP q 0")
		l.write("LLEN q\r\nRPUSH q a\r\nLPOP q\r\n")
		l.wantReplies(":0", ":1", "nil")
		c.wantReplies(`["q", "a"]`)
	})
}

func TestCommandsBehindAWaitRunAfterIt(t *testing.T) {
	inEachLobby(t, func(_ *testing.T, l lobby) {
		c := l.wait("INCR n", "BLPOP q 0", "INCR n", "BLPOP q 0")
		c.wantReplies(":1")
		c.write("INCR n\r\n")
		l.want("GET n", `"1"`)
		l.run("RPUSH q a")
		c.wantReplies(`["q", "a"]`, ":2")
		l.awaitBlocked(1)
		l.want("GET n", `"2"`)
		l.run("RPUSH q b")
		c.wantReplies(`["q", "b"]`, ":3")
	})
}

func TestAServedPopSpoilsAWatch(t *testing.T) {
	l := newLobby(t, "memory", server.Options{})
	c, watcher := l.wait("BRPOPLPUSH q r 0"), l.connect()
	watcher.want("WATCH r", "+OK")
	l.run("RPUSH q a")
	c.wantReplies(`"a"`)
	watcher.want("MULTI", "+OK")
	watcher.want("EXEC", "nil[]")
}

func TestUnblockAndKill(t *testing.T) {
	inEachLobby(t, func(t *testing.T, l lobby) {
		c := l.connect()
		id, err := c.Ask("CLIENT ID")
		check(t, err)
		id = id[1:]
		l.want("CLIENT UNBLOCK "+id, ":0")
		for reason, reply := range map[string]string{
			"": "nil[]", " TIMEOUT": "nil[]", " ERROR": "-UNBLOCKED client unblocked via CLIENT UNBLOCK",
		} {
			c.write("BLMOVE q r LEFT LEFT 0\r\nPING\r\n")
			l.awaitBlocked(1)
			l.await("CLIENT LIST ID "+id, " flags=b ")
			l.want("CLIENT UNBLOCK "+id+reason, ":1")
			l.wantBlocked(0)
			c.wantReplies(reply, "+PONG")
		}
		c.write("BLPOP q 0\r\nLPOP q\r\n")
		l.awaitBlocked(1)
		l.write("CLIENT KILL ID " + id + "\r\nRPUSH q a\r\n")
		l.wantReplies(":1", ":1")
		c.wantEnd()
		l.want("LLEN q", ":1")
		l.wantBlocked(0)
	})
}

func TestAClientThatHasLeftTakesNothing(t *testing.T) {
	inEachLobby(t, func(t *testing.T, l lobby) {
		for range 30 {
			gone, next := l.wait("BLPOP q 0", "INCR behind"), l.wait("BLPOP q 0")
			gone.write("INCR behind\r\n")
			check(t, gone.socket.Close())
			if runtime.GOOS != "linux" { // where the server must read to the end to see it
				l.awaitBlocked(1)
			}
			// Do gives the server the least time to notice.
			_, err := l.srv.Do(t.Context(), "RPUSH", "q", "a")
			check(t, err)
			l.wantBlocked(0)
			next.wantReplies(`["q", "a"]`)
			check(t, next.socket.Close())
		}
		l.await("INFO clients", `connected_clients:1\x0d`)
		l.want("GET behind", "nil")
	})
}

type outcome struct {
	reply any
	err   error
}

// waitInDo returns once a call of Server.Do is blocked.
func (l lobby) waitInDo(ctx context.Context, args ...string) <-chan outcome {
	l.t.Helper()
	done, before := make(chan outcome, 1), l.blocked()
	go func() {
		reply, err := l.srv.Do(ctx, args...)
		done <- outcome{reply, err}
	}()
	l.awaitBlocked(before + 1)
	return done
}

func TestDoWaitsUntilServedOrCancelled(t *testing.T) {
	l := newLobby(t, "memory", server.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, served := l.waitInDo(ctx, "BLPOP", "q", "0"), l.waitInDo(t.Context(), "BLPOP", "q", "0")
	cancel()
	if got := <-cancelled; !errors.Is(got.err, context.Canceled) {
		t.Errorf("got %v, want the context's error", got)
	}
	l.run("RPUSH q a b")
	if got := <-served; fmt.Sprint(got.reply) != "[q a]" || got.err != nil {
		t.Errorf("got %v, want [q a]", got)
	}
	l.want("LLEN q", ":1")
}

func TestCloseReleasesEveryWaiter(t *testing.T) {
	inEachLobby(t, func(t *testing.T, l lobby) {
		forEver, forLong, inDo := l.wait("BLPOP q 0"), l.wait("BLPOP q 1000"), l.waitInDo(t.Context(), "BLPOP", "q", "0")
		check(t, l.srv.Close())
		forEver.skipToEnd()
		forLong.skipToEnd()
		if got := <-inDo; !errors.Is(got.err, server.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", got)
		}
	})
}

func TestAServedPopIsInTheLog(t *testing.T) {
	options := keeping(t.TempDir(), "save", "", "appendonly", "yes", "appendfsync", "always")
	l := newLobby(t, "memory", options)
	popper, mover := l.wait("BLPOP q 0"), l.wait("BLMOVE q r LEFT LEFT 0")
	l.run("RPUSH q a b c")
	popper.wantReplies(`["q", "a"]`)
	mover.wantReplies(`"b"`)
	check(t, l.srv.Close())
	l = newLobby(t, "memory", options)
	l.want("LRANGE q 0 -1", `["c"]`)
	l.want("LRANGE r 0 -1", `["b"]`)
}
