package persist

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/posydb/posy/bloom"
	"github.com/posydb/posy/store"
)

var keep = flag.String("keep", "", "write a directory in the current formats to testdata/`name`, which must not exist")

// Each directory under testdata was written by writeSample, and is never changed:
// every release must open them all.
func TestEarlierReleasesFiles(t *testing.T) {
	if *keep != "" {
		must(t, os.CopyFS(filepath.Join("testdata", *keep), os.DirFS(writeSample(t))))
	}
	const want = `0 base string "kept"
0 moved string "he\x00\x00o" until 4102444800000
0 posy filter of 2 layers that holds 30 of 30 items and 0 of 30 others
0 redisbloom filter of 2 layers that holds 30 of 30 items and 0 of 30 others
0 scores sorted set map[b:2.5 d:4]
0 set set [1 x]
3 copy set [1 x]`
	dirs, err := filepath.Glob("testdata/format*")
	must(t, err)
	equal(t, "there are directories", len(dirs) > 0, true)
	for _, dir := range append(dirs, writeSample(t)) {
		content := readFiles(t, dir)
		equal(t, dir+": the log", start(t, content, always).describe(), want)
		equal(t, dir+": the snapshot", start(t, files{"dump.rdb": content["dump.rdb"]}, noLog).describe(), want)
	}
}

// writeSample leaves a snapshot, and a log of two files that has every effect.
func writeSample(t *testing.T) (path string) {
	r := start(t, nil, always)
	r.set("a")
	r.update(func(tx *store.Tx) {
		tx.FlushAll()
		base, flushed := tx.Key([]byte("base")), tx.KeyIn(1, []byte("flushed"))
		base.SetString([]byte("kept"))
		flushed.SetString(nil)
		tx.Select(1)
		tx.Flush()
	})
	r.update(func(tx *store.Tx) {
		text, _ := tx.String([]byte("text"))
		text.SetString([]byte("he"))
		text.WriteAt([]byte("o"), 4)
		text.ExpireAt(4102444800000)
		moved, deleted := tx.Key([]byte("moved")), tx.Key([]byte("deleted"))
		text.MoveTo(&moved)
		deleted.SetString(nil)
		deleted.Delete()
	})
	r.disk.fail("open " + baseName(3))
	equal(t, "rewrite", r.rewrite(), errDisk)
	r.update(func(tx *store.Tx) {
		set, _ := tx.Set([]byte("set"))
		set.SetMembers(slices.Values([][]byte{[]byte("1"), []byte("x"), []byte("y")}))
		set.Remove([]byte("y"))
		set.ExpireAt(4102444800000)
		set.Persist()
		copied := tx.KeyIn(2, []byte("copy"))
		set.CopyTo(&copied)
		tx.Swap(2, 3)

		scores, _ := tx.SortedSet([]byte("scores"))
		for i, score := range []float64{1, 2.5, 3, 4} {
			_, err := scores.Add([]byte{byte('a' + i)}, score)
			must(t, err)
		}
		scores.Remove([]byte("c"))
		scores.RemoveRange(0, 1)
	})
	for name, scheme := range map[string]bloom.Scheme{"posy": bloom.SchemePosy, "redisbloom": bloom.SchemeRedisBloom} {
		r.update(func(tx *store.Tx) {
			made, err := bloom.New(bloom.Options{Capacity: 20, ErrorRate: 1e-4, Seed: 7, Scheme: scheme})
			must(t, err)
			_, err = made.Add(item(0))
			must(t, err)
			filter, _ := tx.Filter([]byte(name))
			filter.SetFilter(made)
			for i := range 30 {
				_, err := filter.Add(item(i))
				must(t, err)
			}
		})
	}
	must(t, r.Close(SaveAlways))
	return r.path
}

func item(i int) []byte { return fmt.Append(nil, "item", i) }

func (r *rig) describe() string {
	var lines []string
	must(r.t, r.Snapshot(r.t.Context(), func(snapshot *store.Snapshot) error {
		for e := range snapshot.Entries() {
			line := fmt.Sprintf("%d %s %s", e.DB(), e.Name(), describeValue(e))
			if deadline, ok := e.Deadline(); ok {
				line += fmt.Sprint(" until ", deadline)
			}
			lines = append(lines, line)
		}
		return nil
	}))
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func describeValue(e *store.Entry) string {
	members := map[string]float64{}
	switch e.Type() {
	case store.TypeSet:
		for member := range e.Members() {
			members[string(member)] = 0
		}
		return fmt.Sprint("set ", slices.Sorted(maps.Keys(members)))
	case store.TypeSortedSet:
		for member, score := range e.Scores() {
			members[string(member)] = score
		}
		return fmt.Sprint("sorted set ", members)
	case store.TypeFilter:
		var held [2]int
		for i := range 60 {
			if e.Filter().Contains(item(i)) {
				held[i/30]++
			}
		}
		return fmt.Sprintf("filter of %d layers that holds %d of 30 items and %d of 30 others", e.Filter().Layers(), held[0], held[1])
	}
	return fmt.Sprintf("string %q", e.Bytes())
}
