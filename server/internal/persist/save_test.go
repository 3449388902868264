package persist

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/posydb/posy/store"
)

func TestSaveRules(t *testing.T) {
	r := start(t, nil, "save=60,1,10,3")
	savesAfter := func(d time.Duration) int64 {
		r.pass(d)
		return r.Status().Save.Count
	}
	r.set("a")
	equal(t, "changes", r.Status().Changes, 1)
	equal(t, "saves, too early", savesAfter(59*time.Second), 0)
	equal(t, "saves, on time", savesAfter(time.Second), 1)
	equal(t, "last save", r.Status().LastSave, r.clock.Now())
	equal(t, "changes", r.Status().Changes, 0)
	r.set("bcd")
	equal(t, "saves, too early", savesAfter(9*time.Second), 1)
	equal(t, "saves, by the second rule", savesAfter(time.Second), 2)
	equal(t, "saves, without changes", savesAfter(100*time.Second), 2)
	equal(t, "keys", keysIn(t, r.disk.afterPowerCut(), noLog), "abcd")

	must(t, r.configure("save="))
	equal(t, "timers without rules", r.clock.armed(), 0)
}

func TestFailedSave(t *testing.T) {
	r := start(t, nil, "save=1,1")
	r.set("a")
	must(t, r.Save())
	r.set("b")
	r.disk.fail("write ")
	r.pass(time.Second)
	equal(t, "refused", errors.Is(r.Refusal(), errDisk), true)
	equal(t, "files", r.files().names(), "dump.rdb")
	equal(t, "keys", keysIn(t, r.files(), noLog), "a")
	for _, lift := range []string{"save=", "stop-writes-on-bgsave-error=no"} {
		must(t, r.configure(lift))
		must(t, r.Refusal())
		must(t, r.configure("save=1,1 stop-writes-on-bgsave-error=yes"))
	}

	r.disk.onStep(nil)
	r.pass(saveRetryDelay - time.Second)
	equal(t, "refused before the retry", errors.Is(r.Refusal(), errDisk), true)
	r.pass(time.Second)
	must(t, r.Refusal())
	equal(t, "keys", keysIn(t, r.files(), noLog), "ab")
}

func TestFinalSave(t *testing.T) {
	for _, c := range []struct {
		settings string
		save     FinalSave
		want     string
	}{
		{"save=60,1", SaveByRules, "a"}, {"save=60,1", SaveNever, ""},
		{"save=", SaveByRules, ""}, {"save=", SaveAlways, "a"},
	} {
		r := start(t, nil, c.settings)
		r.set("a")
		must(t, r.Close(c.save))
		equal(t, c.settings, keysIn(t, r.disk.afterPowerCut(), noLog), c.want)
		equal(t, "timers", r.clock.armed(), 0)
	}

	r := start(t, nil, everysec)
	must(t, r.write("a"))
	r.disk.fail("sync appendonlydir/appendonly.aof.2")
	must(t, r.Close(SaveNever))
	equal(t, "keys after the last sync failed", keysIn(t, r.disk.afterPowerCut(), always), "a")
}

func TestTasksTakeTurns(t *testing.T) {
	r := start(t, nil, always)
	want := func(scheduled bool, err error) func(bool, error) {
		return func(gotScheduled bool, gotErr error) {
			t.Helper()
			equal(t, "scheduled", gotScheduled, scheduled)
			equal(t, "error", gotErr, err)
		}
	}
	r.set("a")
	_, release := r.disk.hold("open dump.rdb")
	want(false, nil)(r.BackgroundSave(false))
	r.set("b")
	want(false, ErrSaving)(r.BackgroundSave(true))
	want(true, nil)(r.Rewrite())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "Snapshot", r.Snapshot(cancelled, nil), context.Canceled)
	release()
	r.settle()
	equal(t, "saved", keysIn(t, files{"dump.rdb": r.files()["dump.rdb"]}, noLog), "a")
	equal(t, "rewrites", r.Status().Rewrite.Count, 1)

	_, release = r.disk.hold("open " + baseName(4))
	want(false, nil)(r.Rewrite())
	want(false, ErrRewriting)(r.Rewrite())
	want(false, ErrRewriting)(r.BackgroundSave(false))
	want(true, nil)(r.BackgroundSave(true))
	release()
	entries := 0
	must(t, r.Snapshot(t.Context(), func(snapshot *store.Snapshot) error {
		for range snapshot.Entries() {
			entries++
		}
		return nil
	}))
	equal(t, "entries", entries, 2)
	equal(t, "saves", r.Status().Save.Count, 2)

	r.update(func(tx *store.Tx) {
		r.ScheduleSave()
		tx.FlushAll()
	})
	r.settle()
	equal(t, "saved after the transaction", keysIn(t, files{"dump.rdb": r.files()["dump.rdb"]}, noLog), "")
}

func TestNewestDataWins(t *testing.T) {
	r := start(t, nil, noLog)
	r.set("a")
	must(t, r.Save())

	r = start(t, r.files(), always)
	must(t, r.write("b"))
	r = start(t, r.files(), noLog)
	equal(t, "with the log off over a newer log", r.keys(), "ab")

	r.set("c")
	must(t, r.Save())
	equal(t, "files after a save with the log off", r.files().names(), "dump.rdb")
	equal(t, "with the log on again", keysIn(t, r.files(), always), "abc")

	r.set("d")
	must(t, r.rewrite())
	equal(t, "files after a rewrite with the log off", r.files().names(), "dump.rdb")
	equal(t, "after that rewrite", keysIn(t, r.files(), always), "abcd")
}

func TestLogTurnsOffOnFailingDisk(t *testing.T) {
	r := start(t, nil, always)
	r.disk.fail("write ")
	equal(t, "failed", errors.Is(r.write("a"), errDisk), true)
	must(t, r.configure(noLog))
	equal(t, "turning it on fails", errors.Is(r.configure(always), errDisk), true)
	must(t, errors.Join(r.Refusal(), r.write("b")))
	equal(t, "timers", r.clock.armed(), 0)
}
