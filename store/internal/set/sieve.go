package set

import (
	"github.com/posydb/posy/store/internal/cache"
	"github.com/posydb/posy/store/internal/dense"
)

// A sieve rules out most integers that are not in a set. Making one and passing
// a set of like size through it reads memory in order, and takes fewer
// instructions than the set's index would.
type sieve [1 << sieveBits / 64]uint64

const sieveBits = 16 // 8 KB, which stays in the nearest cache

// worthSieving reports whether a sieve of a set repays that many lookups in it.
func worthSieving(s *dense.Ints, lookups int) bool {
	const leastLookups, mostMembers = 64, 1 << sieveBits / 4
	return lookups >= leastLookups && s.Len() <= min(2*lookups, mostMembers)
}

// Members chosen to share a bit only make the sieve pass more to the index.
func sieveBit(n int64) uint64 { return uint64(n) * 0x9e3779b97f4a7c15 >> (64 - sieveBits) }

func (v *sieve) fill(s *dense.Ints) {
	for id := 0; id < s.Len(); {
		run := s.Run(id)
		cache.PrefetchAll(run)
		for _, n := range run {
			bit := sieveBit(n)
			v[bit/64] |= 1 << (bit % 64)
		}
		id += len(run)
	}
}

// pass copies to dst those of ints that may be in the set, until dst is full. It
// returns how many it took and how many it copied. A nil sieve passes all.
func (v *sieve) pass(dst, ints []int64) (taken, copied int) {
	if v == nil {
		copied = copy(dst, ints)
		return copied, copied
	}
	cache.PrefetchAll(ints)
	for ; taken < len(ints) && copied < len(dst); taken++ {
		bit := sieveBit(ints[taken])
		dst[copied] = ints[taken]
		copied += int(v[bit/64] >> (bit % 64) & 1)
	}
	return taken, copied
}
