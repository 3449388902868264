package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/posydb/posy/bench/internal/proc"
	"github.com/posydb/posy/server"
)

// ownServer starts a user's server, and returns the flags for a brief run against it.
// When the test ends, the server must hold just what it held before.
func ownServer(t *testing.T) (*server.Server, []string) {
	srv, err := server.Start(server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	keys := []string{"feed:0", "board:0", "phones:0", "posy-bench:another:feed:0"}
	for _, key := range keys {
		if _, err := srv.Do(t.Context(), "SET", key, "precious"); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		defer srv.Close()
		ctx := context.WithoutCancel(t.Context())
		if size, err := srv.Do(ctx, "DBSIZE"); size != int64(len(keys)) {
			t.Errorf("%v keys remain, want %d: %v", size, len(keys), err)
		}
		for _, key := range keys {
			if value, err := srv.Do(ctx, "GET", key); value != "precious" {
				t.Errorf("%s holds %v: %v", key, value, err)
			}
		}
	})
	return srv, append(strings.Fields("-pin=false -size 0.001 -rounds 2 -duration 2ms -connections 2 -addr"), srv.Addr(), "-out", t.TempDir())
}

func TestOwnServerIsLeftAsItWas(t *testing.T) {
	_, args := ownServer(t)
	var table strings.Builder
	if err := run(t.Context(), append(args, "-workloads", "throughput,mem-numbers"), &table, io.Discard); err != nil {
		t.Fatal(err)
	}
	if got := table.String(); strings.Contains(got, "lacks") || !strings.Contains(got, "needs a fresh process") {
		t.Errorf("got:\n%s", got)
	}
	for _, name := range []string{"results.txt", "results.json", "results.svg"} {
		if content, err := os.ReadFile(filepath.Join(args[len(args)-1], name)); !strings.Contains(string(content), "job-feed") {
			t.Errorf("%s lacks a workload: %v", name, err)
		}
	}
}

// onFirstRound is a progress writer that acts when the data has been loaded.
type onFirstRound func()

func (act onFirstRound) Write(p []byte) (int, error) {
	if string(p) == "." {
		act()
	}
	return len(p), nil
}

func TestOwnServerIsCleanedUpAfterAnInterruption(t *testing.T) {
	_, args := ownServer(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := run(ctx, append(args, "-workloads", "job-friends"), io.Discard, onFirstRound(cancel)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWrongRepliesFailTheRun(t *testing.T) {
	srv, args := ownServer(t)
	loseData := func() {
		keys, _ := srv.Do(t.Context(), "KEYS", "posy-bench:*:board:0")
		for _, key := range keys.([]any) {
			_, _ = srv.Do(t.Context(), "DEL", key.(string))
		}
	}
	err := run(t.Context(), append(args, "-workloads", "zrevrank"), io.Discard, onFirstRound(loseData))
	if err == nil || !strings.Contains(err.Error(), "failed at zrevrank: want the integer") {
		t.Errorf("got %v", err)
	}
}

func TestBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"-size 0":             "-size",
		"-size NaN":           "-size",
		"-rounds 0":           "-rounds",
		"-pipeline -1":        "-pipeline",
		"sadd":                "unexpected argument",
		"-workloads sadd,nil": `no workload matches "nil"`,
		"-servers memcached":  `unknown server "memcached"`,
		"-posy redis=./posy":  "name of its own",
	} {
		if err := run(t.Context(), strings.Fields(args), io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestSelectTasks(t *testing.T) {
	tasks, err := selectTasks("pause-grow,bf.*exists,sadd,sadd")
	var names []string
	for _, task := range tasks {
		names = append(names, task.name)
	}
	if want := []string{"sadd", "bf.exists", "bf.mexists", "pause-grow"}; !slices.Equal(names, want) {
		t.Errorf("got %v, %v; want %v", names, err, want)
	}
}

func TestParseUsage(t *testing.T) {
	got := parseUsage("# CPU\r\nused_cpu_sys:1.250000\r\nused_cpu_user:2.5\r\nused_cpu_sys_children:9.0\r\nused_memory_rss:4096\r\n")
	if want := (proc.Usage{CPU: 3750 * time.Millisecond, Resident: 4096}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestParseRates(t *testing.T) {
	const output = `"test","rps"
"SET","1500.50"
"GET","inf"
"LPUSH (needed to benchmark LRANGE)","900.00"
"LRANGE_100 (first 100 elements)","70.00"
`
	if got, err := parseRates(output); !slices.Equal(got, []rate{{"SET", 1500.5}, {"LRANGE_100", 70}}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := parseRates("WARNING: Could not fetch server CONFIG\n" + output); err == nil {
		t.Errorf("a warning gave %v", got)
	}
}
