package store

import (
	"bytes"
	"slices"

	"github.com/posydb/posy/store/internal/cache"
	"github.com/posydb/posy/store/internal/dense"
	"github.com/posydb/posy/store/internal/hash"
	"github.com/posydb/posy/store/internal/set"
	"github.com/posydb/posy/store/internal/zset"
)

const (
	// prefetchBatch covers the misses that a core overlaps. More would only keep
	// other cores waiting for the shards.
	prefetchBatch = 16
	// prefetchFrom is the size below which a store stays in the cache by itself.
	prefetchFrom = 1 << 20
)

// A Hint names a key, and optionally a member or field of it, that will be used soon.
type Hint struct{ Key, Member []byte }

// Prefetch makes coming lookups in the selected database faster, by waiting for
// their memory all at once instead of one after another. It changes nothing, and
// may pass over keys that are in use. The transaction must not have begun.
func (tx *Tx) Prefetch(hints []Hint) {
	tx.mustBeIdle()
	if tx.store.size.Load() < prefetchFrom {
		return
	}
	for len(hints) > 1 {
		n := min(len(hints), prefetchBatch)
		tx.prefetch(hints[:n])
		hints = hints[n:]
	}
}

// A rehearsal follows one hint: first to its key, then to its member.
type rehearsal struct {
	probe   dense.Probe
	table   *table // nil once there is nothing more to do
	object  object
	repeats bool // its key is that of the hint before, whose object it will take
}

func (tx *Tx) prefetch(hints []Hint) {
	s := tx.store
	var all [prefetchBatch]rehearsal
	rehearsals := all[:len(hints)]
	var held uint64
	defer func() { s.unlock(held) }()
	for i, hint := range hints {
		r := &rehearsals[i]
		if r.repeats = i > 0 && bytes.Equal(hint.Key, hints[i-1].Key); r.repeats {
			continue
		}
		r.probe.Hash = s.seed.Bytes(hint.Key)
		n := shardOf(r.probe.Hash)
		if held&(1<<n) == 0 {
			if i == 0 {
				s.lock(1 << n) // safe while nothing is held, and needed next in any case
			} else if !s.shards[n].mu.TryLock() {
				continue
			}
			if held |= 1 << n; s.excluded.Load() {
				return
			}
		}
		r.table = s.shards[n].table(tx.db)
	}
	for range dense.ProbeSteps {
		for i := range rehearsals {
			if r := &rehearsals[i]; r.table != nil {
				r.stepToKey(hints[i].Member != nil)
			}
		}
	}
	for i := range rehearsals {
		if rehearsals[i].repeats && hints[i].Member != nil {
			rehearsals[i].object = rehearsals[i-1].object
		}
	}
	tx.loaded = loadDeadlines(rehearsals)
	loadFilters(rehearsals, hints)
	for more := true; more; {
		more = false
		for i := range rehearsals {
			if r := &rehearsals[i]; r.object != nil {
				r.stepToMember(hints[i].Member)
				more = true
			}
		}
	}
}

func (r *rehearsal) stepToKey(wantObject bool) {
	t, p := r.table, &r.probe
	switch {
	case !t.index.Prefetch(p, &t.cells):
		r.table = nil
	case p.Step == 2 && wantObject:
		cache.Prefetch(t.objects.At(p.ID))
	case p.Step == dense.ProbeSteps && wantObject:
		r.object, p.Step = *t.objects.At(p.ID), 0
	}
}

// loadDeadlines is a loop of independent reads, which overlap as prefetches do.
func loadDeadlines(rehearsals []rehearsal) (sum int64) {
	for i := range rehearsals {
		if r := &rehearsals[i]; r.table != nil {
			deadline, _ := r.table.deadlines.Deadline(r.probe.ID)
			sum += deadline
		}
	}
	return sum
}

// loadFilters asks a large filter about all its items at once. It serves the
// first such filter only, since a pipeline seldom has two.
func loadFilters(rehearsals []rehearsal, hints []Hint) {
	first := slices.IndexFunc(rehearsals, func(r rehearsal) bool {
		filter, ok := r.object.(*filterObject)
		return ok && filter.Size() >= prefetchFrom
	})
	if first < 0 {
		return
	}
	filter := rehearsals[first].object.(*filterObject)
	items := make([][]byte, 0, prefetchBatch)
	for i := range rehearsals {
		if other, _ := rehearsals[i].object.(*filterObject); other == filter {
			items = append(items, hints[i].Member)
		}
	}
	filter.ContainsEach(make([]bool, 0, prefetchBatch), items)
}

func (r *rehearsal) stepToMember(member []byte) {
	// Calls through an interface would move the probes to the heap.
	more := false
	switch object := r.object.(type) {
	case *set.Set:
		more = object.Prefetch(&r.probe, member)
	case *zset.Set:
		more = object.Prefetch(&r.probe, member)
	case *hash.Hash:
		more = object.Prefetch(&r.probe, member)
	}
	if !more {
		r.object = nil
	}
}
