package posytest_test

import (
	"testing"

	"github.com/posydb/posy/server/posytest"
)

func TestDumpOfStreams(t *testing.T) {
	srv := posytest.Start(t)
	srv.Do("XGROUP", "CREATE", "empty", "g", "$", "MKSTREAM")
	srv.Do("XADD", "events", "1", "kind", "login", "a\nb", "")
	srv.Do("XADD", "events", "2-5", "kind", "logout")
	srv.Do("XGROUP", "CREATE", "events", "mail", "0")
	srv.Do("XREADGROUP", "GROUP", "mail", "worker", "STREAMS", "events", ">")
	srv.Do("XGROUP", "CREATECONSUMER", "events", "mail", "idle")
	equal(t, srv.Dump(), `"empty" stream [] group "g" at 0-0 {}
"events" stream [1-0 {"kind": "login", "a\nb": ""}, 2-5 {"kind": "logout"}] group "mail" at 2-5 {"idle": [], "worker": [1-0, 2-5]}
`)
}
