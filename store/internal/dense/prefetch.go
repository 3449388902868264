package dense

import "github.com/posydb/posy/store/internal/cache"

// A Probe is a rehearsal of a lookup, which only warms the cache. A lookup in a
// large collection is a chain of cache misses. A probe takes one link per step
// and does not wait for it, so a caller that steps many probes in turn overlaps
// their misses. The collection must not change between steps.
type Probe struct {
	Hash uint64
	ID   int // from the second step on, the likely item, or -1
	Step int // steps taken
}

// ProbeSteps is the number of steps that bring an item into the cache.
const ProbeSteps = 3

// Prefetch takes a step towards the item of an index over a column, and reports
// whether the item may be there.
func (x *Index) Prefetch(p *Probe, items *Column) bool {
	switch p.Step++; p.Step {
	case 1:
		return x.prefetchHome(p.Hash)
	case 2:
		if p.ID = x.guess(p.Hash); p.ID < 0 {
			return false
		}
		items.prefetchPage(p.ID)
	default:
		items.prefetchItem(p.ID)
	}
	return true
}

func (c *Column) prefetchPage(i int) {
	p := c.pages.At(i / pageLen)
	cache.Prefetch(&p.data)
	cache.Prefetch(&p.ends[i%pageLen])
}

func (c *Column) prefetchItem(i int) {
	if item := c.At(i); len(item) > 0 {
		cache.Prefetch(&item[0])
		cache.Prefetch(&item[len(item)-1])
	}
}

// Prefetch takes a step towards b, and reports whether b may be there.
func (s *Strings) Prefetch(p *Probe, b []byte) bool {
	if p.Step == 0 {
		p.Hash = s.seed.Bytes(b)
	}
	return s.index.Prefetch(p, &s.items)
}

// PrefetchIDs fetches strings by number, and their entries in the index.
func (s *Strings) PrefetchIDs(ids []int) {
	for _, id := range ids {
		s.items.prefetchPage(id)
	}
	for _, id := range ids {
		s.items.prefetchItem(id)
	}
	for _, id := range ids {
		s.index.prefetchHome(s.hashOf(id))
	}
}

// Prefetch takes the first step towards n.
func (s *Ints) Prefetch(p *Probe, n int64) {
	p.Hash = s.seed.Int(n)
	s.index.prefetchHome(p.Hash)
}

// PrefetchItem takes the second and last step towards an integer.
func (s *Ints) PrefetchItem(p *Probe) {
	if id := s.index.guess(p.Hash); id >= 0 {
		cache.Prefetch(s.items.At(id))
	}
}

func (x *Index) prefetchHome(hash uint64) bool {
	s := x.segment(hash)
	if s.len == 0 {
		return false
	}
	cache.Prefetch(&s.buckets[s.home(hash)])
	return true
}

// guess returns the first id with the hash's tag in its home bucket, or -1.
func (x *Index) guess(hash uint64) int {
	s, tag := x.segment(hash), tagOf(hash)
	if s.len == 0 {
		return -1
	}
	at := s.home(hash)
	b := &s.buckets[at]
	if match := b.matching(tag); match != 0 {
		return int(b.ids[match.first()])
	}
	if b.spillBits&spillBit(tag) != 0 {
		cache.Prefetch(&s.buckets[s.next(at)])
	}
	return -1
}
