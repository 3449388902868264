package script

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/posydb/posy/server/internal/resp"
)

// numbered returns a source of its own for each n, padded with a comment.
func numbered(n, padding int) []byte {
	return fmt.Appendf(nil, "return %d --%s", n, strings.Repeat("x", padding))
}

func mustKeep(t *testing.T, keep func([]byte) (*Script, error), source []byte) (sha []byte) {
	t.Helper()
	s, err := keep(source)
	if err != nil {
		t.Fatal(err)
	}
	return []byte(s.SHA())
}

func TestCacheEvictsTheLeastRecentlyUsed(t *testing.T) {
	var c Cache
	loaded := mustKeep(t, c.Load, numbered(-1, 0))
	var shas [][]byte
	for n := range maxEvictable {
		shas = append(shas, mustKeep(t, c.Compile, numbered(n, 0)))
	}
	c.Find(shas[0])
	mustKeep(t, c.Compile, numbered(1, 0))
	mustKeep(t, c.Load, numbered(2, 0)) // which also makes room for one
	c.Contains(shas[3])
	for n := range 3 {
		mustKeep(t, c.Compile, numbered(maxEvictable+n, 0))
	}
	for n, sha := range shas {
		if got, want := c.Contains(sha), n != 3 && n != 4; got != want {
			t.Errorf("script %d is cached: %t, want %t", n, got, want)
		}
	}
	for n := range 2 * maxEvictable {
		mustKeep(t, c.Compile, numbered(1000+n, 0))
	}
	if !c.Contains(loaded) || !c.Contains(shas[2]) || len(c.bySHA) != maxEvictable+2 || len(c.bySource) != maxEvictable+2 {
		t.Errorf("the cache has %d names and %d sources, want the two loaded and %d more", len(c.bySHA), len(c.bySource), maxEvictable)
	}
}

func TestCacheIsBoundedInSize(t *testing.T) {
	// Each half of the cache starts with room for two scripts.
	const padding, taken = 10_000, maxCacheSize - 25_000
	c := Cache{loadedSize: taken, evictableSize: taken}
	first := mustKeep(t, c.Load, numbered(0, padding))
	mustKeep(t, c.Load, numbered(1, padding))
	if _, err := c.Load(numbered(2, padding)); !errors.Is(err, errCacheFull) {
		t.Errorf("loading into a full cache: %v", err)
	}
	mustKeep(t, c.Load, numbered(0, padding))

	var kept []bool
	for _, sha := range [][]byte{
		first,
		mustKeep(t, c.Compile, numbered(2, padding)),
		mustKeep(t, c.Compile, numbered(3, padding)),
		mustKeep(t, c.Compile, numbered(4, padding)),
	} {
		kept = append(kept, c.Contains(sha))
	}
	if got, want := fmt.Sprint(kept), "[true false true true]"; got != want {
		t.Errorf("kept %s, want %s", got, want)
	}
}

func TestLog(t *testing.T) {
	var log bytes.Buffer
	runner := NewRunner(Options{Logger: slog.New(slog.NewTextHandler(&log, nil)), Version: "8.0.0"})
	s, err := compile([]byte(`
		redis.log(redis.LOG_VERBOSE, 'unseen')
		redis.log(redis.LOG_WARNING, 'two\nlines', {}, 1.5)
		redis.log(redis.LOG_NOTICE, string.rep('x', 1e5), 'unseen')`))
	if err != nil {
		t.Fatal(err)
	}
	runner.Run(s, nil, nil, new(resp.Writer))
	got := log.String()
	if !strings.Contains(got, `level=WARN msg="a script logged" text="two\nlines 1.5"`) ||
		!strings.Contains(got, "text="+strings.Repeat("x", 1024)+"\n") || strings.Contains(got, "unseen") {
		t.Errorf("the log is:\n%s", got)
	}
}
