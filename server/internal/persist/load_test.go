package persist

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/posydb/posy/store"
)

// threeRecords returns a log of "ab", "cd" and "ef", and where each record ends.
func threeRecords(t testing.TB) (content files, ends []int) {
	r := start(t, nil, always)
	ends = []int{logHeaderSize}
	for _, letters := range []string{"ab", "cd", "ef"} {
		must(t, r.write(letters))
		ends = append(ends, len(r.files()[logName(2)]))
	}
	return r.files(), ends
}

func wantRefusal(t *testing.T, content files, settings string, phrases ...string) {
	t.Helper()
	r := newRig(t, content, settings)
	err := r.open()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), phrase) {
			t.Fatalf("got %v, want an error with %q", err, phrase)
		}
	}
	if left := r.files(); !maps.Equal(left, content) {
		t.Fatalf("the files changed from %q to %q", content, left)
	}
	lock, err := lockDir(r.path)
	must(t, err)
	must(t, lock.Unlock())
}

func TestTornTail(t *testing.T) {
	content, ends := threeRecords(t)
	log := content[logName(2)]
	for cut, whole := logHeaderSize, 0; cut < len(log); cut++ {
		if cut == ends[whole+1] {
			whole++
		}
		for _, zeros := range []int{0, len(log) - cut, 5000} {
			r := start(t, content.with(logName(2), log[:cut]+strings.Repeat("\x00", zeros)), always)
			what, want := fmt.Sprintf("cut at %d, with %d zeros", cut, zeros), "abcdef"[:2*whole]
			equal(t, what, r.keys(), want)
			equal(t, what+": warned", strings.Contains(r.logged.String(), "torn"), cut+zeros > ends[whole])
			equal(t, what+": size", len(r.files()[logName(2)]), ends[whole])
			if zeros == 0 {
				must(t, r.write("z"))
				equal(t, what+", then written to", keysIn(t, r.files(), always), want+"z")
			}
			r.stop()
		}
	}
}

func TestFlippedByte(t *testing.T) {
	content, ends := threeRecords(t)
	content["dump.rdb"+temporarySuffix] = "left by a crash"
	for _, name := range []string{logName(2), baseName(2)} {
		for i := range len(content[name]) {
			phrase := name + ": offset "
			for _, end := range ends {
				if name == logName(2) && i >= end {
					phrase = fmt.Sprintf("%s: offset %d:", name, end)
				}
			}
			for _, mask := range []byte{0x01, 0xff} {
				flipped := []byte(content[name])
				flipped[i] ^= mask
				wantRefusal(t, content.with(name, string(flipped)), always, phrase)
			}
		}
	}
}

func TestRefusedStarts(t *testing.T) {
	// A rewrite that fails leaves a log of two files.
	r := start(t, nil, always)
	must(t, r.write("ab"))
	r.disk.fail("open " + baseName(3))
	equal(t, "rewrite", r.rewrite(), errDisk)
	must(t, r.write("cd"))
	content := r.files()
	equal(t, "keys", keysIn(t, content, always), "abcd")

	without := func(name string) files {
		rest := maps.Clone(content)
		delete(rest, name)
		return rest
	}
	first, last := content[logName(2)], content[logName(3)]
	for name, c := range map[string]struct {
		content files
		phrase  string
	}{
		"no base":         {without(baseName(2)), baseName(2)},
		"no first file":   {without(logName(2)), logName(2)},
		"no last file":    {without(logName(3)), logName(3)},
		"first file cut":  {content.with(logName(2), first[:len(first)-1]), "ends early"},
		"after the seal":  {content.with(logName(2), first+last[logHeaderSize:]), "after its seal"},
		"wrong number":    {content.with(logName(3), first), "number 2"},
		"empty file":      {content.with(logName(3), ""), "header"},
		"newer version":   {content.with(logName(3), last[:8]+"\x02"+last[9:]), "offset 8: the log has format version 2"},
		"unknown effect":  {content.with(logName(3), string(appendRecord(logHeader(3), []byte{0xfe}))), logName(3) + ": offset 20"},
		"zeros inside":    {content.with(logName(3), last+strings.Repeat("\x00", 40)+last[logHeaderSize:]), "checksum"},
		"empty snapshot":  {files{"dump.rdb": ""}, "dump.rdb: offset 0"},
		"newer snapshot":  {files{"dump.rdb": "REDIS0099\xff"}, "dump.rdb: offset"},
		"Redis's old log": {files{"appendonly.aof": "*1\r\n"}, "run SAVE in Redis"},
		"Redis's log":     {files{"appendonlydir/appendonly.aof.manifest": "file x"}, "run SAVE in Redis"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.content, always, c.phrase) })
	}
}

func TestLeftoversAreRemoved(t *testing.T) {
	content, _ := threeRecords(t)
	content["appendonlydir/appendonly.aof.1.base.rdb"] = "another program's"
	want := content.names()
	for _, name := range []string{"dump.rdb" + temporarySuffix, baseName(3) + temporarySuffix, baseName(1), logName(1)} {
		content[name] = "junk"
	}
	equal(t, "files", start(t, content.with(logName(3), string(logHeader(3))), always).files().names(), want)
}

func TestOneOwner(t *testing.T) {
	first, second := start(t, nil, noLog), newRig(t, nil, noLog)
	second.settings.Store(first.settings.Load())
	if _, err := Open(second.options()); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Fatalf("a second Open: %v", err)
	}
	must(t, first.Close(SaveNever))
	second.change(always)
	d, err := Open(second.options())
	must(t, err)
	must(t, d.Close(SaveAlways))
	for _, name := range []string{"dump.rdb", baseName(2), logName(2)} {
		info, err := os.Stat(filepath.Join(first.path, name))
		must(t, err)
		if runtime.GOOS != "windows" {
			equal(t, name, info.Mode(), 0o600)
		}
	}

	second.settings.Load().Dir = filepath.Join(first.path, "mistyped")
	if _, err := Open(second.options()); err == nil || !strings.Contains(err.Error(), "existing directory") {
		t.Fatalf("a missing directory: %v", err)
	}
}

func TestDeadlinesAcrossRestart(t *testing.T) {
	r := start(t, nil, always)
	r.update(func(tx *store.Tx) {
		for _, name := range []string{"a", "b"} {
			key := tx.Key([]byte(name))
			key.SetString(nil)
			key.ExpireAt(tx.Now() + 1000)
		}
	})
	must(t, r.rewrite())
	r.update(func(tx *store.Tx) { key := tx.Key([]byte("a")); key.Persist() })
	must(t, r.Commit())

	later := newRig(t, r.files(), always)
	later.clock.pass(time.Hour)
	must(t, later.open())
	equal(t, "keys", later.keys(), "a")
}

func FuzzRecordReader(f *testing.F) {
	f.Add(string(appendRecord(appendRecord(nil, []byte("body")), nil)))
	f.Fuzz(func(t *testing.T, data string) {
		r := recordReader{in: bufio.NewReader(strings.NewReader(data)), size: int64(len(data))}
		var again []byte
		for body, err := r.next(); err == nil; body, err = r.next() {
			again = appendRecord(again, body)
		}
		equal(t, "the records, framed again", string(again), data[:r.end])
		if len(r.buffer) > len(data) {
			t.Fatalf("%d bytes allocated for a file of %d", len(r.buffer), len(data))
		}
	})
}
