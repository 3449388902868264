package posytest_test

import (
	"crypto/tls"
	"testing"
	"time"

	"github.com/posydb/posy/server/internal/transcript"
	"github.com/posydb/posy/server/posytest"
)

func TestPasswordAndTLSLastThroughARestart(t *testing.T) {
	srv := posytest.Start(t, posytest.TLS(), posytest.Config("requirepass", "secret"))
	config := srv.TLSConfig()
	srv.Do("SET", "k", "v")
	for range 2 {
		socket, err := tls.Dial("tcp", srv.Addr(), config)
		if err != nil {
			t.Fatal(err)
		}
		c := transcript.NewConn(socket)
		for _, step := range [][2]string{{"GET k", "-NOAUTH Authentication required."}, {"AUTH secret", "+OK"}, {"GET k", `"v"`}} {
			if got, err := c.Ask(step[0]); got != step[1] {
				t.Errorf("%s: got %s, %v", step[0], got, err)
			}
		}
		srv.Restart()
		_ = socket.Close()
	}
}

func TestTimeoutFollowsTheClock(t *testing.T) {
	srv := posytest.Start(t, posytest.InMemory(), posytest.Frozen(), posytest.Config("timeout", "60"))
	socket, err := srv.DialContext(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	srv.FastForward(59 * time.Second)
	if srv.Do("CLIENT", "LIST").Text() == "" {
		t.Fatal("the client was closed early")
	}
	srv.FastForward(time.Second)
	if reply, err := transcript.NewConn(socket).Ask("PING"); err == nil {
		t.Errorf("an idle client got %s", reply)
	}
}
