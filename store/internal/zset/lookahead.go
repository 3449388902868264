package zset

// Removing a member waits for six cache misses in a row: its own bytes and index
// entry, and the entry and leaf of the last member, which takes over its id. But
// when members go in order of rank, both are known beforehand, and the misses of
// a whole batch can overlap.
const (
	lookAheadBatch = 32
	lookAheadFrom  = 1 << 15 // members; a smaller set stays in the cache
)

// lookAhead loads what the next removals around a rank will need. It goes in
// stages, each a loop of independent loads. Its result means nothing, and only
// keeps the compiler from dropping them.
//
//go:noinline
func (s *Set) lookAhead(rank int) (loaded uint32) {
	var members [2 * lookAheadBatch][]byte
	var leaves [lookAheadBatch]*node
	tail := s.Len() - lookAheadBatch
	rank = min(rank, tail)
	n := 0
	s.ascend(rank, rank+lookAheadBatch, func(member []byte, _ float64) bool {
		members[n] = member
		n++
		return true
	})
	for i := range leaves {
		members[n+i], leaves[i] = s.members.At(tail+i), s.tree.leafWith(tail+i)
	}
	for _, member := range members {
		if len(member) > 0 {
			loaded += uint32(member[0])
		}
	}
	const idsPerLine = 16
	for _, leaf := range leaves {
		for slot := 0; slot < fanout; slot += idsPerLine {
			loaded += leaf.ids[:fanout][slot]
		}
	}
	for _, member := range members {
		s.members.Find(member)
	}
	return loaded
}
