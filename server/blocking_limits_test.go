package server_test

import (
	"strings"
	"testing"
	"time"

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

// A slowClock tells of each timer, and takes until it is told to set it.
type slowClock struct{ setting chan struct{} }

func (slowClock) Now() time.Time { return time.Now() }

func (c slowClock) AfterFunc(d time.Duration, f func()) func() bool {
	c.setting <- struct{}{}
	<-c.setting
	return time.AfterFunc(d, f).Stop
}

func TestATimeoutRunsBeforeItsClientShowsAsBlocked(t *testing.T) {
	clock := slowClock{make(chan struct{})}
	l := newLobby(t, "memory", server.Options{Clock: clock})
	l.connect().write("BLPOP q 100\r\n")
	<-clock.setting
	early := l.blocked()
	clock.setting <- struct{}{}
	if l.awaitBlocked(1); early != 0 {
		t.Error("the client was counted before its timer was set")
	}
}
