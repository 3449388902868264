package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

const oom = "OOM command not allowed when used memory > 'maxmemory'."

func TestMaxmemoryStopsAPipelineUntilKeysAreDeleted(t *testing.T) {
	const writes, size = 100, 32 << 10
	srv := start(t, server.Options{Config: map[string]string{"maxmemory": "1mb"}})
	c, value := dial(t, srv, "tcp"), strings.Repeat("v", size)
	for i := range writes {
		c.write(request("SADD", "s", fmt.Sprint(i, value)))
	}
	c.write("QUIT\r\n")
	c.skipToEnd()
	if used := srv.DataSize(); used < megabyte/2 || used > 3*megabyte/2 {
		t.Errorf("the data takes %d bytes", used)
	}
	c = dial(t, srv, "tcp")
	c.want("SET k v", "-"+oom)
	c.await("INFO memory", "maxmemory:1048576")
	c.want("DEL s", ":1")
	c.want("SET k v", "+OK")
}

func TestExecIsRefusedWholeIfMemoryHasRunOutSinceQueueing(t *testing.T) {
	const declared, sha = "#!lua\nreturn 1", "SHA"
	for _, last := range [][]string{{"SET", "b", "1"}, {"EVAL", declared, "0"}, {"EVALSHA", sha, "0"}} {
		srv := start(t, server.Options{NoTCP: true})
		if loaded := mustDo(t, srv, "SCRIPT", "LOAD", declared); last[1] == sha {
			last[1] = loaded.(string)
		}
		c := dial(t, srv, "memory")
		c.write("SET a 1\r\nMULTI\r\nDEL a\r\n" + request(last...))
		c.wantReplies("+OK", "+OK", "+QUEUED", "+QUEUED")
		mustDo(t, srv, "CONFIG", "SET", "maxmemory", "1")
		c.want("EXEC", "-EXECABORT Transaction discarded because of: "+oom)
		c.want("EXISTS a", ":1")
	}
}

func TestSetrangeCannotLeapPastMaxmemory(t *testing.T) {
	c := dial(t, start(t, server.Options{Config: map[string]string{"maxmemory": "8mb"}}), "memory")
	c.want("SETRANGE k 500000000 x", "-"+oom)
	c.want("EXISTS k", ":0")
	c.want("SETRANGE k 6000000 x", ":6000001")
	c.want("SETRANGE k 6000001 x", ":6000002")
}
