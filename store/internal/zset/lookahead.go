package zset

import "github.com/posydb/posy/store/internal/cache"

// Removing a member waits for six cache misses in a row: its own bytes and index
// entry, and the entry and leaf of the last member, which takes over its id. But
// when members go in order of rank, both are known beforehand, and the misses of
// a whole batch can overlap.
const (
	lookAheadBatch = 32
	lookAheadFrom  = 1 << 15 // members; a smaller set stays in the cache
)

// lookAhead prefetches what the next removals around a rank will need.
func (s *Set) lookAhead(rank int) {
	var ids [2 * lookAheadBatch]int
	var leaves [lookAheadBatch]*node
	tail := s.Len() - lookAheadBatch
	rank = min(rank, tail)
	at := s.tree.seek(rank)
	for i := range leaves {
		if at.slot == at.leaf.len() {
			at = s.tree.seek(rank + i)
		}
		ids[i], ids[lookAheadBatch+i], leaves[i] = at.id(), tail+i, s.tree.leafWith(tail+i)
		cache.Prefetch(s.tree.leafOf.At(ids[i]))
		cache.Prefetch(leaves[i])
		at.slot++
	}
	s.members.PrefetchIDs(ids[:])
	for _, leaf := range leaves {
		cache.PrefetchAll(leaf.ids)
	}
}
