package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/posydb/posy/server/internal/transcript"
	"github.com/posydb/posy/server/posytest"
)

// A streamRig is a server with a frozen clock, whose stream s has the entry 1-0
// and a group g that is past it. Its own client does the writing.
type streamRig struct {
	client
	srv     *posytest.Server
	waiting int
}

func newStreamRig(t *testing.T) *streamRig {
	r := &streamRig{client: client{t: t}, srv: posytest.Start(t, posytest.Frozen())}
	r.client = r.connect()
	r.run("XADD s 1-0 f old", "XGROUP CREATE s g $")
	return r
}

func (r *streamRig) connect() client {
	socket, err := r.srv.DialContext(r.t.Context(), "", "")
	check(r.t, err)
	r.t.Cleanup(func() { _ = socket.Close() })
	return client{transcript.NewConn(socket), r.t, socket}
}

// waiter returns a new client that is blocked in the command.
func (r *streamRig) waiter(line string) client {
	r.t.Helper()
	c := r.connect()
	c.write(line + "\r\n")
	r.waiting++
	r.wantWaiting(r.waiting)
	return c
}

func (r *streamRig) wantWaiting(n int) {
	r.t.Helper()
	r.waiting = n
	r.await("INFO clients", fmt.Sprintf("blocked_clients:%d", n))
}

func (r *streamRig) run(lines ...string) {
	r.t.Helper()
	askAll(r.client, lines...)
}

// askAll returns the replies to commands that must succeed.
func askAll(c client, lines ...string) string {
	c.t.Helper()
	var replies []string
	for _, line := range lines {
		reply, err := c.Ask(line)
		if err != nil || strings.HasPrefix(reply, "-") {
			c.t.Fatalf("%s: %s, %v", line, reply, err)
		}
		replies = append(replies, reply)
	}
	return strings.Join(replies, "\n")
}

// readOf is the reply that brings entries with the field f and the value v.
func readOf(key string, ids ...string) string {
	for i, id := range ids {
		ids[i] = fmt.Sprintf(`[%q, ["f", "v"]]`, id)
	}
	return fmt.Sprintf("[[%q, [%s]]]", key, strings.Join(ids, ", "))
}

const (
	readNew      = "XREAD BLOCK 0 STREAMS s $"
	readNewAsAnn = "XREADGROUP GROUP g ann BLOCK 0 STREAMS s >"
	groupIsGone  = "-NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option"
)

func TestEveryStreamReaderGetsAnEntry(t *testing.T) {
	r := newStreamRig(t)
	ahead := r.waiter("XREAD BLOCK 0 STREAMS s 5")
	all, one := r.waiter(readNew), r.waiter("XREAD COUNT 1 BLOCK 0 STREAMS s 1")
	either, missing := r.waiter("XREAD BLOCK 0 STREAMS t s $ $"), r.waiter("XREAD BLOCK 0 STREAMS t +")
	r.run("MULTI", "XADD s 2-0 f v", "XADD s 3-0 f v", "EXEC")
	all.wantReplies(readOf("s", "2-0", "3-0"))
	one.wantReplies(readOf("s", "2-0"))
	either.wantReplies(readOf("s", "2-0", "3-0"))
	r.wantWaiting(2)
	r.run("XADD s 5-0 f v", "XADD s 5-1 f v", "XADD t 1-0 f v")
	ahead.wantReplies(readOf("s", "5-1"))
	missing.wantReplies(readOf("t", "1-0"))
}

func TestOneConsumerOfEachGroupGetsAnEntry(t *testing.T) {
	r := newStreamRig(t)
	r.run("XGROUP CREATE s other $")
	ann, bo := r.waiter(readNewAsAnn), r.waiter("XREADGROUP GROUP g bo BLOCK 0 STREAMS s >")
	cy, reader := r.waiter("XREADGROUP GROUP other cy BLOCK 0 NOACK STREAMS s >"), r.waiter(readNew)
	r.run("XADD s 2-0 f v")
	for _, c := range []client{ann, cy, reader} {
		c.wantReplies(readOf("s", "2-0"))
	}
	r.wantWaiting(1)
	r.srv.FastForward(time.Second)
	r.run("XADD s 3-0 f v")
	bo.wantReplies(readOf("s", "3-0"))
	r.want("XPENDING s g - + 10", `[["2-0", "ann", :1000, :1], ["3-0", "bo", :0, :1]]`)
	r.want("XPENDING s other - + 10", "[]")
}

func TestAConsumerThatLeftTakesNoEntry(t *testing.T) {
	r := newStreamRig(t)
	check(t, r.waiter(readNewAsAnn).Close())
	r.wantWaiting(0)
	r.run("XADD s 2-0 f v")
	r.want("XREADGROUP GROUP g bo STREAMS s >", readOf("s", "2-0"))
}

func TestStreamWaitsTimeOut(t *testing.T) {
	r := newStreamRig(t)
	reader, consumer := r.waiter("XREAD BLOCK 60000 STREAMS s $"), r.waiter("XREADGROUP GROUP g ann BLOCK 60001 STREAMS s >")
	forever := r.waiter(readNew)
	r.srv.FastForward(time.Minute - time.Millisecond)
	r.run("MULTI", "XADD s 2-0 f v", "XDEL s 2-0", "EXEC") // wakes them in vain
	r.wantWaiting(3)
	r.srv.FastForward(time.Millisecond)
	reader.wantReplies("nil[]")
	r.wantWaiting(2)
	r.srv.FastForward(time.Hour)
	consumer.wantReplies("nil[]")
	r.run("XADD s 3-0 f v")
	forever.wantReplies(readOf("s", "3-0"))
}

// The outcomes are those of Redis 8.8.
func TestStreamChangesUnderWaiters(t *testing.T) {
	const waits = ""
	for _, tt := range []struct{ change, reader, consumer string }{
		{"DEL s", waits, groupIsGone},
		{"PEXPIRE s 500", waits, groupIsGone},
		{"FLUSHALL", waits, groupIsGone},
		{"SWAPDB 0 1", waits, groupIsGone},
		{"RENAME s t", waits, groupIsGone},
		{"SET s v", waits, "-WRONGTYPE Operation against a key holding the wrong kind of value"},
		{"XADD t 9-0 f v; RENAME t s", readOf("s", "9-0"), groupIsGone},
		{"COPY s t; XADD t 9-0 f v; RENAME t s", readOf("s", "9-0"), readOf("s", "9-0")},
		{"DEL s; XADD s 1-0 f v", waits, groupIsGone},
		{"DEL s; XADD s 1-1 f v", readOf("s", "1-1"), groupIsGone},
		{"MULTI; XADD s 2-0 f v; DEL s; EXEC", waits, groupIsGone},
		{"XADD s MAXLEN 0 2-0 f v", waits, waits},
		{"XGROUP DESTROY s g", waits, groupIsGone},
		{"XGROUP DELCONSUMER s g ann", waits, waits},
		{"XGROUP SETID s g 0", waits, waits},
	} {
		for line, want := range map[string]string{readNew: tt.reader, readNewAsAnn: tt.consumer} {
			t.Run(tt.change+"/"+strings.Fields(line)[0], func(t *testing.T) {
				r := newStreamRig(t)
				c := r.connect()
				id := strings.TrimPrefix(askAll(c, "CLIENT ID"), ":")
				c.write(line + "\r\n")
				r.wantWaiting(1)
				r.run(strings.Split(tt.change, "; ")...)
				r.srv.FastForward(time.Second)
				if want == waits {
					r.want("CLIENT UNBLOCK "+id, ":1")
					want = "nil[]"
				}
				c.wantReplies(want)
			})
		}
	}
}

func TestGroupsSurviveARestart(t *testing.T) {
	history := []string{
		"XGROUP CREATE empty g $ MKSTREAM", "XGROUP CREATE s g 0 MKSTREAM", "XGROUP CREATE s gone 0",
		"XADD s 1-0 f v", "XADD s 2-0 f v", "XADD s 3-0 a 1 b 2", "XADD s 4-0 f v", "XADD s 5-0 f v", "XADD s * f v",
		"XGROUP CREATE s late 3 ENTRIESREAD 3", "XREADGROUP GROUP late cy COUNT 1 NOACK STREAMS s >",
		"XREADGROUP GROUP g ann COUNT 3 STREAMS s >", "XREADGROUP GROUP g bo COUNT 2 STREAMS s >",
		"XREADGROUP GROUP g ann STREAMS s 0", "XACK s g 2-0", "XGROUP CREATECONSUMER s g idle",
		"XCLAIM s g bo 0 3-0 IDLE 5000 RETRYCOUNT 7", "XAUTOCLAIM s g dee 0 5-0", "XDEL s 4-0", "XTRIM s MINID 2",
		"XGROUP DESTROY s gone",
	}
	const describe = "XINFO STREAM s FULL COUNT 0"
	for name, settings := range map[string][]string{"snapshot": nil, "log": {"save", "", "appendonly", "yes"}} {
		t.Run(name, func(t *testing.T) {
			options := keeping(t.TempDir(), settings...)
			srv := start(t, options)
			c, waiter := dial(t, srv, "memory"), dial(t, srv, "memory")
			askAll(c, history...)
			askAll(c, "XGROUP CREATE s waited $")
			waiter.write("XREADGROUP GROUP waited eve BLOCK 0 STREAMS s >\r\n")
			c.await("INFO clients", "blocked_clients:1")
			askAll(c, "XADD s 9000000000000-0 f v")
			waiter.wantReplies(readOf("s", "9000000000000-0"))
			want := askAll(c, describe, "XINFO STREAM empty FULL")
			check(t, srv.Close())

			c = dial(t, start(t, options), "memory")
			if got := askAll(c, describe, "XINFO STREAM empty FULL"); got != want {
				t.Errorf("\n got: %s\nwant: %s", got, want)
			}
			c.want("XREADGROUP GROUP waited eve STREAMS s 0", readOf("s", "9000000000000-0"))
			c.want("XREADGROUP GROUP late cy COUNT 1 STREAMS s >", readOf("s", "5-0"))
		})
	}
}
