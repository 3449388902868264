package store_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/posydb/posy/store"
)

// A streamModel is a stream with one group, in slices and maps.
type streamModel struct {
	*testing.T
	*rand.Rand
	ids       []store.StreamID
	entries   []string
	info      store.StreamInfo
	consumers map[string]int64
	pending   map[store.StreamID]store.StreamPending
}

var modelGroup = []byte("g")

func (m *streamModel) someID() store.StreamID {
	if len(m.ids) > 0 && m.IntN(4) > 0 {
		return m.ids[m.IntN(len(m.ids))]
	}
	return store.StreamID{Ms: m.Uint64N(m.info.LastID.Ms + 2), Seq: m.Uint64N(3)}
}

func (m *streamModel) add(s *store.Stream) {
	id := store.StreamID{Ms: m.info.LastID.Ms, Seq: m.info.LastID.Seq + 1}
	if m.IntN(2) == 0 {
		id = store.StreamID{Ms: id.Ms + 1, Seq: m.Uint64N(3)}
	}
	pairs := [][]byte{numbered("f", m.IntN(10)/9), numbered("", m.Int())}
	if m.IntN(50) == 0 {
		pairs = append(pairs, nil, bytes.Repeat([]byte("x"), m.IntN(5000)))
	}
	succeeds(m.T, s.Add(id, pairs...))
	m.ids, m.entries = append(m.ids, id), append(m.entries, id.String()+" "+string(bytes.Join(pairs, []byte(" "))))
	m.info.LastID = id
	m.info.Added++
}

func (m *streamModel) trim(s *store.Stream) {
	keep := store.StreamTrim{MaxLen: m.IntN(600), Approximate: m.IntN(2) == 0, Limit: m.IntN(3) * 100}
	want := max(len(m.ids)-keep.MaxLen, 0)
	if id := m.someID(); m.IntN(2) == 0 && id != (store.StreamID{}) {
		keep.MaxLen, keep.MinID = 0, id
		want, _ = slices.BinarySearchFunc(m.ids, keep.MinID, store.StreamID.Compare)
	}
	if keep.Limit > 0 {
		want = min(want, keep.Limit)
	}
	got := s.Trim(keep)
	if got > want || got < want-100 || got < want && !keep.Approximate {
		m.Fatalf("Trim(%+v) = %d, want %d", keep, got, want)
	}
	m.ids, m.entries = m.ids[got:], m.entries[got:]
}

func (m *streamModel) step(s *store.Stream) {
	id, name := m.someID(), numbered("c", m.IntN(6))
	at, exists := slices.BinarySearchFunc(m.ids, id, store.StreamID.Compare)
	_, known := m.consumers[string(name)]
	switch n := m.IntN(400); {
	case n < 170:
		m.add(s)
	case n < 171:
		m.trim(s)
	case n < 200:
		if equal(m.T, "Remove", s.Remove(id), exists); exists {
			m.ids, m.entries = slices.Delete(m.ids, at, at+1), slices.Delete(m.entries, at, at+1)
			m.info.MaxDeletedID = slices.MaxFunc([]store.StreamID{id, m.info.MaxDeletedID}, store.StreamID.Compare)
		}
	case n < 210:
		m.consumers[string(name)] = m.Int64()
		succeeds(m.T, s.SetConsumer(modelGroup, store.StreamConsumer{Name: name, Seen: m.consumers[string(name)], Active: -1}))
	case n < 212:
		equal(m.T, "RemoveConsumer", s.RemoveConsumer(modelGroup, name), known)
		delete(m.consumers, string(name))
		maps.DeleteFunc(m.pending, func(_ store.StreamID, p store.StreamPending) bool { return bytes.Equal(p.Consumer, name) })
	case n < 340:
		entry := store.StreamPending{ID: id, Consumer: name, Delivered: -m.Int64(), Deliveries: m.Int64()}
		if equal(m.T, "SetPending's success", s.SetPending(modelGroup, entry) == nil, known); known {
			m.pending[id] = entry
		}
	case n < 390:
		_, pending := m.pending[id]
		equal(m.T, "Ack", s.Ack(modelGroup, id), pending)
		delete(m.pending, id)
	default:
		m.read(s.View(), id, name)
	}
}

func (m *streamModel) read(v store.StreamView, first store.StreamID, consumer []byte) {
	last := m.someID()
	var up, down, want []string
	for id, fields := range v.Ascend(first, last) {
		up = append(up, streamEntryLine(id, fields))
	}
	for id, fields := range v.Descend(first, last) {
		down = append(down, streamEntryLine(id, fields))
	}
	for i, id := range m.ids {
		if id.Compare(first) >= 0 && id.Compare(last) <= 0 {
			want = append(want, m.entries[i])
		}
	}
	slices.Reverse(down)
	sameList(m.T, "Ascend", up, want)
	sameList(m.T, "Descend", down, want)
	var got, owned []string
	for p := range v.PendingFor(modelGroup, consumer, first) {
		got = append(got, p.ID.String())
	}
	for _, id := range slices.SortedFunc(maps.Keys(m.pending), store.StreamID.Compare) {
		if id.Compare(first) >= 0 && bytes.Equal(m.pending[id].Consumer, consumer) {
			owned = append(owned, id.String())
		}
	}
	sameList(m.T, "PendingFor", got, owned)
}

func (m *streamModel) lines() []string {
	lines := append(slices.Clone(m.entries), fmt.Sprint(m.info), "g 0-0 0")
	for _, name := range slices.SortedFunc(maps.Keys(m.consumers), strings.Compare) {
		lines = append(lines, fmt.Sprintf("%s %d -1", name, m.consumers[name]))
	}
	for _, id := range slices.SortedFunc(maps.Keys(m.pending), store.StreamID.Compare) {
		p := m.pending[id]
		lines = append(lines, fmt.Sprintf("%v %s %d %d", id, p.Consumer, p.Delivered, p.Deliveries))
	}
	return lines
}

func rebuiltStream(t *testing.T, v store.StreamView) *store.StreamBuilder {
	t.Helper()
	b := new(store.StreamBuilder)
	for id, fields := range v.All() {
		var pairs [][]byte
		for name, value := range fields.All() {
			pairs = append(pairs, name, value)
		}
		succeeds(t, b.Add(id, pairs...))
	}
	succeeds(t, b.SetInfo(v.Info()))
	for g := range v.Groups() {
		succeeds(t, b.AddGroup(g))
		for c := range v.Consumers(g.Name) {
			succeeds(t, b.AddConsumer(g.Name, c))
			for p := range v.PendingFor(g.Name, c.Name, store.StreamID{}) {
				succeeds(t, b.AddPending(g.Name, p))
			}
		}
	}
	return b
}

// Each round changes the stream while a snapshot and a copy share its memory. A
// replica made of that snapshot, and so packed differently, must follow by the journal.
func TestStreamMatchesAModel(t *testing.T) {
	m := &streamModel{T: t, Rand: rand.New(rand.NewPCG(7, 7)), consumers: map[string]int64{}, pending: map[store.StreamID]store.StreamPending{}}
	f := newFixture(t, 1)
	f.with(func(tx *store.Tx) { streamOf(tx, "s").SetGroup(store.StreamGroup{Name: modelGroup}) })
	for range 12 {
		var snapshot *store.Snapshot
		before, journal, replica := m.lines(), new(tape), newFixture(t, 2)
		f.with(func(tx *store.Tx) {
			tx.SetJournal(journal)
			snapshot = tx.Snapshot()
			keyOf(tx, "s").CopyTo(keyOf(tx, "copy"))
			for range 1000 {
				m.step(streamOf(tx, "s"))
			}
			sameList(t, "the stream", streamLines(streamOf(tx, "s").View()), m.lines())
			sameList(t, "the copy", streamLines(streamOf(tx, "copy").View()), before)
			succeeds(t, streamOf(tx, "copy").Add(atMs(1<<50), modelGroup, modelGroup))
			sameList(t, "the stream after the copy has grown", streamLines(streamOf(tx, "s").View()), m.lines())
			keyOf(tx, "copy").Delete()
		})
		for entry := range snapshot.Entries() {
			sameList(t, "the snapshot", streamLines(entry.Stream()), before)
			replica.with(func(tx *store.Tx) { keyOf(tx, string(entry.Name())).SetStream(rebuiltStream(t, entry.Stream())) })
		}
		snapshot.Close()
		replica.with(func(tx *store.Tx) {
			journal.replay(t, tx)
			sameList(t, "the replica", streamLines(streamOf(tx, "s").View()), m.lines())
		})
	}
}
