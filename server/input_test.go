package server_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

func TestAMalformedRequestEndsItsConnectionOnly(t *testing.T) {
	srv := start(t, server.Options{})
	bystander, overlong := dial(t, srv, "tcp"), strings.Repeat("1", 64<<10)
	for _, test := range []struct{ raw, want string }{
		{"*1\r\n$9223372036854775807\r\n", "invalid bulk length"},
		{"*1\r\n$536870913\r\n", "invalid bulk length"},
		{"*1\r\n$-2\r\n", "invalid bulk length"},
		{"*1\r\n$-1\r\n", "invalid bulk length"},
		{"*3\r\n$3\r\nDEL\r\n$1\r\nn\r\n$x\r\n", "invalid bulk length"},
		{"*9223372036854775807\r\n", "invalid multibulk length"},
		{"*2147483648\r\n", "invalid multibulk length"},
		{"*x\r\n", "invalid multibulk length"},
		{"*1\r\n:1\r\n", "expected '$', got ':'"},
		{"DEL n \"open\r\n", "unbalanced quotes in request"},
		{"x" + overlong, "too big inline request"},
		{"*" + overlong, "too big mbulk count string"},
		{"*1\r\n$" + overlong, "too big bulk count string"},
	} {
		bystander.want("SET n 0", "+OK")
		c := dial(t, srv, "tcp")
		c.write("INCR n\r\n" + request("INCR", "n") + test.raw)
		c.wantReplies(":1", ":2", "-ERR Protocol error: "+test.want)
		c.wantEnd()
		bystander.want("GET n", `"2"`)
	}
	bystander.await("INFO clients", `connected_clients:1\x0d`)
}

func TestOddRequestsThatRedisTakes(t *testing.T) {
	c := dial(t, start(t, server.Options{}), "tcp")
	c.write("*0\r\n*-1\r\n\r\n\nECHO 'a b'\n$4\r\n" + `ECHO "\x41"` + "\r\n")
	c.wantReplies(`"a b"`, "-ERR unknown command '$4'", `"A"`)
	longest := "EXISTS " + strings.Repeat("k", 64<<10-len("EXISTS \r\n")) + "\r\n"
	c.write(longest + request("no\r\n+OK") + "PING\r\n")
	c.wantReplies(":0", "-ERR unknown command 'no  +OK'", "+PONG")
}

func TestAnUnfinishedRequestDoesNotRun(t *testing.T) {
	srv := start(t, server.Options{})
	whole := request("SADD", "s", "member")
	for length := range len(whole) {
		c := dial(t, srv, "tcp")
		c.write(whole[:length])
		c.closeWrite()
		c.wantEnd()
	}
	dial(t, srv, "tcp").want("DBSIZE", ":0")
}

func TestAHeadersClaimTakesNoMemory(t *testing.T) {
	srv := start(t, server.Options{})
	for _, claim := range []string{"*1\r\n$536870912\r\nsome", "*2147483647\r\n$1\r\na\r\n"} {
		c := dial(t, srv, "tcp")
		allocated := allocatedBy(func() {
			c.write(claim + strings.Repeat("$1\r\na\r\n", 1000))
			c.closeWrite()
			c.wantEnd()
		})
		if allocated > megabyte {
			t.Errorf("%q took %d bytes", claim, allocated)
		}
	}
}

func TestAbsurdCountsAreRefused(t *testing.T) {
	c := dial(t, start(t, server.Options{}), "tcp")
	c.want("SADD s a", ":1")
	c.want("ZADD z 1 a", ":1")
	for _, line := range []string{
		"SRANDMEMBER s -9999999999999",
		"SRANDMEMBER s -9223372036854775808",
		"ZRANDMEMBER z -9999999999999 WITHSCORES",
		"SINTERCARD 9999999999999 s",
		"ZUNIONSTORE new 9999999999999 z",
		"SETRANGE new 9999999999999 x",
		"BF.RESERVE new 0.000000000000000000001 1073741824",
	} {
		allocated := allocatedBy(func() {
			if got, err := c.Ask(line); err != nil || got[0] != '-' {
				t.Fatalf("%s: got %.60s, %v; want an error reply", line, got, err)
			}
		})
		if allocated > megabyte {
			t.Errorf("%s took %d bytes", line, allocated)
		}
	}
	c.want("DBSIZE", ":2")
}

func TestNoiseDoesNotDisturbOthers(t *testing.T) {
	srv, random := start(t, server.Options{}), rand.New(rand.NewPCG(1, 1))
	bystander := dial(t, srv, "tcp")
	bystander.want("SADD kept a", ":1")
	pieces := []string{"*", "$", "\r\n", "\r\n", "\n", "1", "2", "-", "4", "PING", " ", `"`, "\x00", "\xff"}
	for range 200 {
		var noise strings.Builder
		for range 30 {
			noise.WriteString(pieces[random.IntN(len(pieces))])
		}
		c := dial(t, srv, "memory")
		c.write(noise.String())
		c.closeWrite()
		c.skipToEnd()
	}
	bystander.want("SMEMBERS kept", `["a"]`)
}
