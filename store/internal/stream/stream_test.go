package stream

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestTableMatchesAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var live, frozen table[int]
	model, frozenModel := map[ID]int{}, map[ID]int{}
	for step := range 60_000 {
		id := ID{random.Uint64N(500), random.Uint64N(3)}
		growing := step/15_000%2 == 0
		switch p, found := live.find(id); {
		case !growing && step%20 == 1 && live.len > 0:
			delete(model, live.at(place{}).id)
			live.remove(place{})
		case found && (!growing || step%4 == 0):
			live.remove(p)
			delete(model, id)
		case found:
			live.edit(p).value, model[id] = step, step
		case growing:
			live.insert(p, id, step)
			model[id] = step
		}
		if step%1000 != 0 {
			continue
		}
		checkTable(t, &live, model)
		checkTable(t, &frozen, frozenModel)
		if frozen, frozenModel = live.clone(), maps.Clone(model); step%2000 == 0 {
			live, frozen = frozen, live
		}
	}
}

func checkTable(t *testing.T, table *table[int], model map[ID]int) {
	t.Helper()
	var up, down []ID
	for it := range table.ascend(place{}) {
		if up = append(up, it.id); it.value != model[it.id] {
			t.Fatalf("%v has %d, want %d", it.id, it.value, model[it.id])
		}
	}
	if p, ok := table.floor(MaxID); ok {
		for it := range table.descend(p) {
			down = append(down, it.id)
		}
	}
	slices.Reverse(down)
	if want := slices.SortedFunc(maps.Keys(model), ID.Compare); !slices.Equal(up, want) || !slices.Equal(down, want) || table.len != len(want) {
		t.Fatalf("%d IDs up, %d down and a length of %d, want %d in order", len(up), len(down), table.len, len(want))
	}
	room := cap(table.spare)
	for _, c := range table.chunks {
		room += c.room()
	}
	if room != table.room {
		t.Fatalf("room = %d, and a recount gives %d", table.room, room)
	}
}

var samplePairs = [][]byte{[]byte("temperature"), []byte("19.5"), []byte("sensor"), []byte("kitchen")}

// backlog returns a stream whose entries are all pending, with two consumers in turn.
func backlog(entries uint64) (*Stream, *Group) {
	s := new(Stream)
	g := s.EnsureGroup([]byte("g"))
	consumers := []*Consumer{g.EnsureConsumer([]byte("a")), g.EnsureConsumer([]byte("b"))}
	for i := range entries {
		s.Add(ID{i + 1, 0}, samplePairs)
		g.Put(Pending{ID: s.LastID, Consumer: consumers[i%2]})
	}
	return s, g
}

func checkSize(t *testing.T, s *Stream) {
	t.Helper()
	held := 0
	for it := range s.nodes.ascend(place{}) {
		held += cap(it.value.data)
	}
	for _, g := range s.groups {
		held += g.size() - g.held
		for _, c := range g.consumers {
			held += c.size()
		}
	}
	if held != s.held {
		t.Fatalf("held = %d, and a recount gives %d", s.held, held)
	}
}

func TestClonesShareAndMemoryIsGivenBack(t *testing.T) {
	const entries = 50_050
	original, _ := backlog(entries)
	checkSize(t, original)
	if perEntry := original.Size() / entries; perEntry > 80 {
		t.Errorf("a pending entry takes %d bytes", perEntry)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s := original.Clone()
	runtime.ReadMemStats(&after)
	if copied := int(after.TotalAlloc - before.TotalAlloc); copied > original.Size()/50 {
		t.Errorf("a clone copies %d bytes of %d", copied, original.Size())
	}
	var reader sync.WaitGroup
	defer reader.Wait()
	reader.Go(func() {
		original.Descend(ID{}, MaxID, func(id ID, _ Fields) bool { return original.groups[0].Has(id) })
	})
	g := s.Group([]byte("g"))
	g.RemoveConsumer([]byte("a"))
	s.Remove(ID{entries - 3, 0})
	s.Add(ID{entries + 1, 0}, samplePairs)
	checkSize(t, s)
	for i := range uint64(entries) {
		g.Ack(ID{i, 0})
	}
	s.RemoveOldest(s.Len() - 1)
	checkSize(t, s)
	if s.Size() > 8<<10 || g.Len() != 1 || s.Newest() != (ID{entries + 1, 0}) {
		t.Errorf("%d bytes are left, with %d pending and %v last", s.Size(), g.Len(), s.Newest())
	}
	if pending := original.Group([]byte("g")).Len(); original.CountBefore(original.Len(), MaxID) != entries || pending != entries {
		t.Errorf("the original has %d entries and %d pending", original.CountBefore(original.Len(), MaxID), pending)
	}
}

// BenchmarkQueue adds, delivers, acknowledges and trims one entry behind a backlog.
func BenchmarkQueue(b *testing.B) {
	for name, entries := range map[string]uint64{"thousand": 1e3, "million": 1e6} {
		b.Run(name, func(b *testing.B) {
			s, g := backlog(entries)
			for b.Loop() {
				id := ID{s.LastID.Ms + 1, 0}
				s.Add(id, samplePairs)
				g.Put(Pending{ID: id, Consumer: g.Consumers()[0]})
				g.Ack(ID{id.Ms - entries, 0})
				s.RemoveOldest(1)
			}
		})
	}
}
