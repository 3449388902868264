package compat

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/posydb/posy/server/posytest"
)

func TestRedisBenchmark(t *testing.T) {
	t.Parallel()
	want := benchmarkOutput(t, portOf(t, startRedis(t)))
	if !slices.Contains(want, "XADD") {
		t.Fatalf("against Redis: %q", want)
	}
	for _, flags := range [][]string{nil, {"-P", "16"}} {
		srv := posytest.Start(t)
		if got := benchmarkOutput(t, portOf(t, srv.Addr()), flags...); !slices.Equal(got, want) {
			t.Errorf("with %q:\n got: %q\nwant: %q", flags, got, want)
		}
		wantNoRefusalsBut(t, srv)
	}
}

// benchmarkOutput returns the lines that redis-benchmark prints, less figures and
// progress. That leaves the name of each finished test, and any warning.
func benchmarkOutput(t *testing.T, port string, flags ...string) (lines []string) {
	t.Helper()
	figures := regexp.MustCompile(`.*\r|: \S+ requests per second.*`)
	output := runClient(t, "redis-benchmark", append([]string{"-q", "-n", "320", "-h", "127.0.0.1", "-p", port}, flags...)...)
	return strings.Split(strings.TrimSpace(figures.ReplaceAllString(output, "")), "\n")
}
