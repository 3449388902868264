package compat

import (
	"net"
	"strings"
	"testing"

	"github.com/posydb/posy/server/compat/internal/differential"
)

func TestDifferentialEvents(t *testing.T) {
	posy, redis := connectBoth(t, "no")
	if report := differInEvents(t, posy, redis, *differentialCommands); report != "" {
		t.Error(report)
	}
}

func TestDifferentialEventsFindsPlantedBug(t *testing.T) {
	posy, redis := connectBoth(t, "no")
	report := differInEvents(t, rewritingConn{posy, "\r\nZPOPMIN\r\n", "\r\nZPOPMAX\r\n"}, redis, 100_000)
	if !strings.Contains(report, "ZPOPMIN") || !strings.Contains(report, "zpopmax") {
		t.Errorf("want ZPOPMIN with the event zpopmax, got:\n%s", report)
	}
}

func differInEvents(t *testing.T, posy, redis net.Conn, commands int) (report string) {
	t.Helper()
	another := func(conn net.Conn) net.Conn {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", conn.RemoteAddr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	pair, err := differential.NewPair(posy, redis)
	if err == nil {
		report, err = pair.RunEvents(another(posy), another(redis), *differentialSeed, commands)
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}
