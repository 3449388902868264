package compat

import (
	"strings"
	"testing"

	"github.com/posydb/posy/server/internal/resp"
	"github.com/posydb/posy/server/internal/transcript"
)

func TestCommandInfoAgreesWithRedis(t *testing.T) {
	posyConn, redisConn := connectBoth(t, "no")
	posy, redis := transcript.NewConn(posyConn), transcript.NewConn(redisConn)
	list := func(conn *transcript.Conn, args ...string) []resp.Value {
		reply, err := conn.Do(args...)
		if err != nil || len(reply.Items) == 0 {
			t.Fatalf("%v = %s, %v", args, transcript.Render(reply), err)
		}
		return reply.Items
	}
	for _, item := range list(posy, "COMMAND", "LIST") {
		name := string(item.Text)
		if strings.HasPrefix(name, "bf.") { // conda-forge's Redis has no Bloom filters
			continue
		}
		got, want := list(posy, "COMMAND", "INFO", name)[0].Items, list(redis, "COMMAND", "INFO", name)[0].Items
		if len(got) == 0 || len(got) != len(want) {
			t.Errorf("%s: posy gives %d fields, Redis %d", name, len(got), len(want))
			continue
		}
		for i, field := range []string{"name", "arity", "flags", "first key", "last key", "key step"} {
			if got, want := transcript.Render(got[i]), transcript.Render(want[i]); got != want {
				t.Errorf("%s: %s: posy gives %s, Redis %s", name, field, got, want)
			}
		}
	}
}
