package stream

import (
	"iter"
	"slices"
	"sort"
	"unsafe"
)

const (
	chunkItems = 128
	smallChunk = 16 // a capacity that is not worth giving back
)

// A table maps IDs to values, in order. It is a B+tree of two levels: the upper
// one moves only when a whole chunk comes or goes, which at a million items costs
// each change less than the move inside its chunk.
type table[V any] struct {
	chunks []chunk[V]
	len    int
	room   int       // the slots of the chunks and of spare
	spare  []item[V] // lets a table that keeps emptying do so without allocating
	// Chunks of earlier generations are shared with a clone, and must not change.
	generation uint64
}

// A chunk is never empty.
type chunk[V any] struct {
	items      []item[V]
	generation uint64
	skipped    int // the slots before items, which are still allocated
}

func (c *chunk[V]) room() int { return c.skipped + cap(c.items) }

type item[V any] struct {
	value V
	id    ID
}

// A place is where an item is, or would be inserted.
type place struct{ chunk, item int }

func (t *table[V]) size() int {
	return cap(t.chunks)*int(unsafe.Sizeof(chunk[V]{})) + t.room*int(unsafe.Sizeof(item[V]{}))
}

func (t *table[V]) clone() table[V] {
	t.generation++
	return table[V]{chunks: slices.Clone(t.chunks), len: t.len, room: t.room - cap(t.spare), generation: t.generation}
}

func (t *table[V]) find(id ID) (p place, found bool) {
	if t.len == 0 {
		return place{}, false
	}
	if p = t.last(); t.at(p).id.before(id) {
		return place{p.chunk, p.item + 1}, false
	}
	p.chunk = sort.Search(p.chunk, func(i int) bool { return id.before(t.chunks[i+1].items[0].id) })
	items := t.chunks[p.chunk].items
	p.item = sort.Search(len(items), func(i int) bool { return !items[i].id.before(id) })
	return p, p.item < len(items) && items[p.item].id == id
}

// floor finds the last item that is not after id. If there is none, it returns the first place.
func (t *table[V]) floor(id ID) (p place, ok bool) {
	p, found := t.find(id)
	if found || p.item == 0 {
		return p, found
	}
	return place{p.chunk, p.item - 1}, true
}

// last is for a table that has items.
func (t *table[V]) last() place {
	n := len(t.chunks) - 1
	return place{n, len(t.chunks[n].items) - 1}
}

func (t *table[V]) at(p place) *item[V] { return &t.chunks[p.chunk].items[p.item] }

func (t *table[V]) edit(p place) *item[V] { return &t.own(p.chunk).items[p.item] }

func (t *table[V]) own(n int) *chunk[V] {
	c := &t.chunks[n]
	if c.generation != t.generation {
		t.resize(c, len(c.items))
	}
	return c
}

func (t *table[V]) resize(c *chunk[V], capacity int) {
	t.room += capacity - c.room()
	*c = chunk[V]{append(make([]item[V], 0, capacity), c.items...), t.generation, 0}
}

func (t *table[V]) insert(p place, id ID, value V) {
	if t.len == 0 {
		t.chunks, t.spare = append(t.chunks, chunk[V]{t.spare, t.generation, 0}), nil
	} else if len(t.chunks[p.chunk].items) == chunkItems {
		p = t.split(p)
	}
	c := t.own(p.chunk)
	if len(c.items) == cap(c.items) {
		t.resize(c, min(max(2*len(c.items), 1), chunkItems))
	}
	c.items = slices.Insert(c.items, p.item, item[V]{value, id})
	t.len++
}

// split makes room in a full chunk, and returns where p has gone. IDs that come
// in order leave full chunks behind.
func (t *table[V]) split(p place) place {
	cut := chunkItems / 2
	if p.item == chunkItems && p.chunk == len(t.chunks)-1 {
		cut = chunkItems
	}
	left := t.own(p.chunk)
	right := append(make([]item[V], 0, chunkItems), left.items[cut:]...)
	left.items = slices.Delete(left.items, cut, chunkItems)
	t.chunks = slices.Insert(t.chunks, p.chunk+1, chunk[V]{right, t.generation, 0})
	t.room += chunkItems
	if p.item >= cut {
		return place{p.chunk + 1, p.item - cut}
	}
	return p
}

func (t *table[V]) remove(p place) {
	c := t.own(p.chunk)
	if p.item == 0 && p.chunk < len(t.chunks)-1 { // a backlog, which is worked off from its front
		c.items[0] = item[V]{}
		c.items, c.skipped = c.items[1:], c.skipped+1
	} else {
		c.items = slices.Delete(c.items, p.item, p.item+1)
	}
	t.len--
	switch capacity := c.room(); {
	case len(c.items) == 0:
		if t.len == 0 && c.skipped == 0 && capacity <= smallChunk {
			t.spare = c.items
		} else {
			t.room -= capacity
		}
		t.chunks = without(t.chunks, p.chunk)
	case capacity > smallChunk && len(c.items) <= capacity/4:
		t.resize(c, capacity/2)
	}
}

// ascend yields the items from p on.
func (t *table[V]) ascend(p place) iter.Seq[*item[V]] {
	return func(yield func(*item[V]) bool) {
		for n, i := p.chunk, p.item; n < len(t.chunks); n, i = n+1, 0 {
			for items := t.chunks[n].items; i < len(items); i++ {
				if !yield(&items[i]) {
					return
				}
			}
		}
	}
}

// descend yields the item at p and those before it.
func (t *table[V]) descend(p place) iter.Seq[*item[V]] {
	return func(yield func(*item[V]) bool) {
		for n, i := p.chunk, p.item; n >= 0; n, i = n-1, chunkItems {
			items := t.chunks[n].items
			for i = min(i, len(items)-1); i >= 0; i-- {
				if !yield(&items[i]) {
					return
				}
			}
		}
	}
}

// without removes an element, and gives memory back once most of it is unused.
func without[T any](s []T, i int) []T {
	if s = slices.Delete(s, i, i+1); cap(s) > 4 && len(s) <= cap(s)/4 {
		return append(make([]T, 0, cap(s)/2), s...)
	}
	return s
}
