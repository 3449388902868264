package zset

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"
)

const testSeed = 0x243f6a8885a308d3

type entry struct {
	member string
	score  float64
}

func (e entry) compare(other entry) int {
	return cmp.Or(cmp.Compare(e.score, other.score), strings.Compare(e.member, other.member))
}

// A model is the plainest sorted set.
type model struct {
	sorted []entry
	scores map[string]float64
}

func (m *model) rank(member string) (int, bool) {
	score, ok := m.scores[member]
	if !ok {
		return 0, false
	}
	return slices.BinarySearchFunc(m.sorted, entry{member, score}, entry.compare)
}

func (m *model) removeRange(start, end int) {
	for _, e := range m.sorted[start:end] {
		delete(m.scores, e.member)
	}
	m.sorted = slices.Delete(m.sorted, start, end)
}

func (m *model) remove(member string) bool {
	rank, ok := m.rank(member)
	if ok {
		m.removeRange(rank, rank+1)
	}
	return ok
}

func (m *model) put(e entry) (added, changed bool) {
	old := m.scores[e.member]
	added = !m.remove(e.member)
	rank, _ := slices.BinarySearchFunc(m.sorted, e, entry.compare)
	m.sorted, m.scores[e.member] = slices.Insert(m.sorted, rank, e), e.score
	return added, added || old != e.score
}

func (s *Set) view() View { return View{Full: s} }

func collect(walk func(int, int, func([]byte, float64) bool), start, end int) (entries []entry) {
	walk(start, end, func(member []byte, score float64) bool {
		entries = append(entries, entry{string(member), score})
		return true
	})
	return entries
}

// check compares s with want, and verifies every link, count and size.
func check(t *testing.T, s *Set, want []entry) {
	t.Helper()
	if got := collect(s.view().Ascend, 0, s.Len()); !slices.Equal(got, want) {
		t.Fatalf("the set's %d entries differ from the model's %d", len(got), len(want))
	}
	var leaves, bytes, leafDepth int
	var visit func(n *node, depth int) int
	visit = func(n *node, depth int) (count int) {
		if n != s.tree.root {
			bytes += n.size()
			if n.len() < minEntries || cap(n.ids) != fanout {
				t.Fatalf("a node has %d entries and room for %d", n.len(), cap(n.ids))
			}
		}
		if n.isLeaf() {
			if leaves++; leaves > 1 && depth != leafDepth {
				t.Fatalf("leaves at depths %d and %d", depth, leafDepth)
			}
			leafDepth = depth
			for slot, id := range n.ids {
				if s.tree.locate(int(id)) != (place{n, slot}) {
					t.Fatalf("id %d is not where the directory says", id)
				}
			}
			return n.len()
		}
		for slot, child := range n.children {
			if child.parent != n || int(child.slot) != slot || int(n.counts[slot]) != visit(child, depth+1) ||
				n.ids[slot] != child.ids[0] || n.scores[slot] != child.scores[0] {
				t.Fatalf("a branch at depth %d misdescribes child %d", depth, slot)
			}
		}
		return n.countTo(n.len())
	}
	if count := visit(s.tree.root, 0); count != len(want) {
		t.Fatalf("the tree holds %d ids, want %d", count, len(want))
	}
	if d := s.tree.directory; d != nil {
		if d.spare != nil {
			bytes += d.spare.size()
		}
		if d.leaves.Len() != leaves || d.leafOf.Len() != len(want) || d.nodeBytes != bytes {
			t.Fatalf("the directory has %d leaves, %d ids and %d bytes, want %d, %d and %d",
				d.leaves.Len(), d.leafOf.Len(), d.nodeBytes, leaves, len(want), bytes)
		}
	}
}

func checkQueries(t *testing.T, v View, m *model, probe entry, start, end int) {
	t.Helper()
	wantRank, wantOK := m.rank(probe.member)
	if rank, ok := v.Rank([]byte(probe.member)); rank != wantRank || ok != wantOK {
		t.Fatalf("Rank(%q) = %d, %t, want %d, %t", probe.member, rank, ok, wantRank, wantOK)
	}
	if score, ok := v.Score([]byte(probe.member)); score != m.scores[probe.member] || ok != wantOK {
		t.Fatalf("Score(%q) = %v, %t", probe.member, score, ok)
	}
	for limit, orEqual := range []bool{false, true} {
		want := sort.Search(len(m.sorted), func(i int) bool { return cmp.Compare(m.sorted[i].score, probe.score) >= limit })
		if got := v.CountBelow(probe.score, orEqual); got != want {
			t.Fatalf("CountBelow(%v, %t) = %d, want %d", probe.score, orEqual, got, want)
		}
		if len(m.sorted) > 0 && m.sorted[0].score != m.sorted[len(m.sorted)-1].score {
			continue
		}
		want = sort.Search(len(m.sorted), func(i int) bool { return strings.Compare(m.sorted[i].member, probe.member) >= limit })
		if got := v.CountBefore([]byte(probe.member), orEqual); got != want {
			t.Fatalf("CountBefore(%q, %t) = %d, want %d", probe.member, orEqual, got, want)
		}
	}
	backwards := collect(v.Descend, start, end)
	slices.Reverse(backwards)
	if want := m.sorted[start:end]; !slices.Equal(collect(v.Ascend, start, end), want) || !slices.Equal(backwards, want) {
		t.Fatalf("ranks %d to %d differ from the model's", start, end)
	}
}

var scorePatterns = map[string]func(r *rand.Rand, step int) float64{
	"random":     func(r *rand.Rand, _ int) float64 { return r.NormFloat64() },
	"ascending":  func(_ *rand.Rand, step int) float64 { return float64(step) },
	"descending": func(_ *rand.Rand, step int) float64 { return float64(-step) },
	"equal":      func(*rand.Rand, int) float64 { return 0 },
	"few":        func(r *rand.Rand, _ int) float64 { return []float64{math.Inf(-1), -1, 0, 2.5, math.Inf(1)}[r.IntN(5)] },
}

// Each peak is reached and left again: one leaf, two levels, then three.
func TestAgainstModel(t *testing.T) {
	for name, scoreAt := range scorePatterns {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			s, m := New(testSeed), &model{scores: map[string]float64{}}
			step := 0
			for _, peak := range []int{5, 70, 120, 120, 120, 300, 6000} {
				for growing := true; growing || s.Len() > 0; step++ {
					growing = growing && s.Len() < peak
					e := entry{fmt.Sprint("m", r.IntN(2*peak)), scoreAt(r, step)}
					start := []int{0, s.Len(), r.IntN(s.Len() + 1)}[r.IntN(3)]
					start = max(0, start-r.IntN(3))
					end := min(s.Len(), start+r.IntN(5))
					switch choice := r.IntN(20); {
					case choice < 2:
						checkQueries(t, s.view(), m, e, start, min(s.Len(), start+r.IntN(150)))
					case choice < 4:
						if s.Remove([]byte(e.member)) != m.remove(e.member) {
							t.Fatalf("Remove(%q) disagrees with the model", e.member)
						}
					case choice < 5 || !growing && choice < 14:
						s.RemoveRange(start, end)
						m.removeRange(start, end)
					default:
						added, changed := s.Put([]byte(e.member), e.score)
						if wantAdded, wantChanged := m.put(e); added != wantAdded || changed != wantChanged {
							t.Fatalf("Put(%v) = %t, %t", e, added, changed)
						}
					}
					if step%(peak/4) == 0 {
						check(t, s, m.sorted)
					}
					if step%1999 == 0 {
						original := s
						s = s.Clone()
						original.RemoveRange(0, original.Len()/2)
						check(t, s, m.sorted)
					}
				}
			}
		})
	}
}

func player(dst []byte, n int) []byte { return fmt.Appendf(dst[:0], "player:%d", n) }

func filled(n int, pattern string) *Set {
	s, r := New(testSeed), rand.New(rand.NewPCG(3, 4))
	var member []byte
	for i := range n {
		member = player(member, i)
		s.Put(member, scorePatterns[pattern](r, i))
	}
	return s
}

func TestRemovalGivesMemoryBack(t *testing.T) {
	s := filled(20_000, "random")
	for _, left := range []int{2000, 100, 3} {
		for n := s.Len() - 1; n >= left; n-- {
			s.Remove(player(nil, n))
		}
		if fresh := filled(left, "random").Size(); s.Size() > 3*fresh {
			t.Errorf("%d members left hold %d bytes, against %d when fresh", left, s.Size(), fresh)
		}
	}
}

func TestRemovalByRankFromLargeSet(t *testing.T) {
	s := filled(lookAheadFrom+500, "random")
	s.Put(nil, math.Inf(1))
	want := collect(s.view().Ascend, 0, s.Len())
	for range 150 {
		s.RemoveRange(s.Len()-1, s.Len())
	}
	s.RemoveRange(0, 150)
	s.RemoveRange(1000, 1500)
	check(t, s, slices.Delete(want[150:len(want)-150], 1000, 1500))
}

func TestScanMissesNothingThatStays(t *testing.T) {
	const total, staying = 3000, 100
	s, r := filled(total, "random"), rand.New(rand.NewPCG(5, 6))
	seen, pages := map[string]bool{}, 0
	for cursor := uint64(0); pages == 0 || cursor != 0; pages++ {
		cursor = s.view().Scan(cursor, 10, func(member []byte, score float64) {
			if want, _ := s.view().Score(member); score != want {
				t.Errorf("%s has score %v, want %v", member, score, want)
			}
			seen[string(member)] = true
		})
		for range 30 {
			if n := r.IntN(total); n%(total/staying) != 0 {
				s.Remove(player(nil, n))
			}
		}
		s.Put(player(nil, r.IntN(2*total)), r.Float64())
	}
	for n := 0; n < total; n += total / staying {
		if !seen[string(player(nil, n))] {
			t.Errorf("%d pages missed player %d", pages, n)
		}
	}
	if pages < 10 {
		t.Errorf("the walk took only %d pages", pages)
	}
}

func TestSmallSetScansInOrder(t *testing.T) {
	s := filled(maxOnePage, "random")
	var got []entry
	cursor := s.view().Scan(0, 1, func(member []byte, score float64) { got = append(got, entry{string(member), score}) })
	if cursor != 0 {
		t.Errorf("cursor = %d, want 0", cursor)
	}
	check(t, s, got)
}
