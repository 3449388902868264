package store

import (
	"encoding/binary"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/posydb/posy/store/internal/dense"
)

const (
	// The most keys, and about the most bytes, copied per hold of a shard's lock.
	batchKeys, batchBytes = 256, 32 << 10
	// snapshotStint is how long a snapshot's reader works between rests.
	snapshotStint = 4 * time.Millisecond
)

// Snapshot is the whole store as it was at one moment, to be read while
// transactions go on. It holds a copy only of what has changed since then and
// has not been read yet.
type Snapshot struct {
	store   *Store
	shards  [shardCount]backlog // each guarded by its shard's lock
	spare   sync.Pool           // of empty batches
	loans   loans
	started bool
	rested  time.Time
}

// A backlog is what a shard still owes to a snapshot. A key is captured once:
// when the reader comes to it, or else just before it first changes.
type backlog struct {
	tables  []*table // those with pending keys, even if flushed since
	batches []*batch // captured and not yet read
}

// A batch holds captured keys.
type batch struct {
	data   []byte // for each key: its database, its deadline and its cell
	values []object
}

// Snapshot fixes the store's present state, at a cost that does not depend on
// the number of keys. The transaction must be exclusive. Snapshot panics if an
// earlier one has not been closed.
func (tx *Tx) Snapshot() *Snapshot {
	tx.mustBeExclusive()
	if tx.store.snapshot.Load() != nil {
		panic("store: a snapshot is already open")
	}
	s := &Snapshot{store: tx.store, spare: sync.Pool{New: func() any { return new(batch) }}}
	for n := range shardCount {
		for db, t := range tx.shard(n).tables {
			if t != nil {
				t.pending, t.shard, t.snapshotDB = dense.NewPending(t.len()), n, db
				s.shards[n].tables = append(s.shards[n].tables, t)
			}
		}
	}
	tx.store.snapshot.Store(s)
	return s
}

// Entries yields the keys in any order, with databases interleaved. Each entry is
// valid until the next. Keys that had expired but were not yet removed may be
// among them, with their deadlines.
//
// A snapshot allows one loop, outside any transaction. The loop's body runs with
// no lock held, and may take its time.
func (s *Snapshot) Entries() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		if s.started || !s.open() {
			panic("store: use of a snapshot that has been read or closed")
		}
		s.started, s.rested = true, time.Now()
		tx := &Tx{store: s.store}
		var batches []*batch
		// Going round the shards soon frees what writers have captured in any of them.
		for n, unread := 0, uint64(math.MaxUint64); unread != 0; n = (n + 1) % shardCount {
			if unread&(1<<n) == 0 {
				continue
			}
			tx.shards = 1 << n
			tx.Begin()
			batches = s.collect(&s.shards[n], batches[:0])
			tx.End()
			if len(batches) == 0 {
				unread &^= 1 << n
			}
			for i, b := range batches {
				if batches[i] = nil; !s.read(b, yield) {
					return
				}
			}
		}
	}
}

// Close ends the snapshot, whether or not it has been read, and with it the
// validity of its entries. It never waits for a transaction, and may be called
// again, but not while another goroutine is in the loop over Entries.
func (s *Snapshot) Close() {
	s.loans.close()
	s.store.snapshot.CompareAndSwap(s, nil)
}

func (s *Snapshot) open() bool { return s.store.snapshot.Load() == s }

// collect captures some more keys, and hands over all that have been captured in
// exchange for an empty slice.
func (s *Snapshot) collect(owed *backlog, empty []*batch) (batches []*batch) {
	for len(owed.tables) > 0 && (len(owed.batches) == 0 || owed.hasRoom()) {
		last := len(owed.tables) - 1
		if id, ok := owed.tables[last].pending.Next(); ok {
			s.capture(owed.tables[last], id)
		} else {
			owed.tables[last], owed.tables = nil, owed.tables[:last]
		}
	}
	batches, owed.batches = owed.batches, empty
	return batches
}

// preserve precedes any change to a key, or to its deadline.
func (s *Snapshot) preserve(t *table, id int) {
	if t.pending.Take(id) {
		s.capture(t, id)
	}
}

func (s *Snapshot) capture(t *table, id int) {
	deadline, expires := t.deadlines.Deadline(id)
	switch {
	case !expires:
		deadline = noDeadline
	case deadline == backdated:
		// Any other expired key comes back if the clock does, and a journal may then build on it.
		return
	}
	owed := &s.shards[t.shard]
	if !owed.hasRoom() {
		owed.batches = append(owed.batches, s.spare.Get().(*batch))
	}
	b, c := owed.batches[len(owed.batches)-1], t.cell(id)
	b.data = binary.AppendUvarint(b.data, uint64(t.snapshotDB))
	b.data = binary.LittleEndian.AppendUint64(b.data, uint64(deadline))
	b.data = appendBytes(b.data, c)
	b.values = append(b.values, s.borrow(*t.objects.At(id)))
}

// noDeadline is free for this use in a batch, which holds no backdated key.
const noDeadline = backdated

// hasRoom reports whether the last batch can take another key.
func (b *backlog) hasRoom() bool {
	last := len(b.batches) - 1
	return last >= 0 && len(b.batches[last].values) < batchKeys && len(b.batches[last].data) < batchBytes
}

// read yields a batch's keys, and reports whether to go on.
func (s *Snapshot) read(b *batch, yield func(*Entry) bool) bool {
	in, e := decoder{rest: b.data}, new(Entry)
	for _, value := range b.values {
		*e = Entry{db: in.int(), deadline: int64(in.word()), cell: in.bytes(), value: value}
		if e.expires = e.deadline != noDeadline; !e.expires {
			e.deadline = 0
		}
		if !yield(e) || !s.open() {
			return false
		}
		if value != nil {
			s.loans.giveBack(value)
			s.rest()
		}
	}
	clear(b.values)
	b.data, b.values = b.data[:0], b.values[:0]
	s.spare.Put(b)
	s.rest()
	return true
}

func (s *Snapshot) rest() { restAfter(snapshotStint, &s.rested) }
