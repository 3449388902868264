package compat

import (
	"testing"

	"github.com/posydb/posy/server"
)

func startPosy(t testing.TB, options server.Options) *server.Server {
	t.Helper()
	srv, err := server.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = srv.Close() })
	return srv
}
