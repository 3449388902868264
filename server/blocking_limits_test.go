package server_test

import (
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

func TestAWaiterIsRefusedAtMaxMemory(t *testing.T) {
	l := newLobby(t, "memory", server.Options{})
	mover, popper := l.wait("BLMOVE q r LEFT LEFT 0"), l.wait("BLPOP q 0")
	l.run("MULTI", "RPUSH q a b", "CONFIG SET maxmemory 1", "EXEC")
	mover.wantReplies("-OOM command not allowed when used memory > 'maxmemory'.")
	popper.wantReplies(`["q", "a"]`)
	l.want("LRANGE q 0 -1", `["b"]`)
}

func TestAWaitingDoIsToldOfTheOutputLimit(t *testing.T) {
	l := newLobby(t, "memory", server.Options{Config: map[string]string{"client-output-buffer-limit": "normal 4096 0 0"}})
	done := l.waitInDo(t.Context(), "BLPOP", "q", "0")
	l.run("RPUSH q " + strings.Repeat("x", 5000))
	if got := <-done; got.err == nil || !strings.Contains(got.err.Error(), "client-output-buffer-limit") {
		t.Errorf("got %v, want an error that names the limit", got)
	}
}
