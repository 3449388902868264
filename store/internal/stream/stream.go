package stream

import (
	"math"
	"slices"
	"unsafe"
)

// Info is what a stream remembers of entries that may be gone.
type Info struct {
	LastID, MaxDeletedID ID
	Added                int64
}

// Stream is a stream. The zero value is an empty one.
type Stream struct {
	Info
	nodes  table[node]
	len    int
	groups []*Group // in order of name
	held   int      // the bytes of the nodes' data and of the groups
}

// Len returns the number of entries.
func (s *Stream) Len() int { return s.len }

// Nodes returns the number of nodes.
func (s *Stream) Nodes() int { return s.nodes.len }

// Size returns the bytes that the stream holds, shared or not.
func (s *Stream) Size() int {
	return int(unsafe.Sizeof(*s)) + s.nodes.size() + cap(s.groups)*pointerSize + s.held
}

// Clone returns a stream that is equal, and changes apart.
func (s *Stream) Clone() *Stream {
	c := &Stream{Info: s.Info, nodes: s.nodes.clone(), len: s.len, groups: slices.Clone(s.groups), held: s.held}
	if c.len > 0 {
		tail := &c.nodes.edit(c.nodes.last()).value
		c.held -= cap(tail.data) - len(tail.data)
		tail.data = slices.Clip(tail.data)
	}
	for i, g := range s.groups {
		c.groups[i] = g.clone(c)
		c.held += c.groups[i].size() - g.size()
	}
	return c
}

// Add appends an entry, whose ID must be after LastID. Names and values alternate in pairs.
func (s *Stream) Add(id ID, pairs [][]byte) {
	tail := s.tailFor(id, pairs)
	s.held -= cap(tail.value.data)
	tail.value.add(tail.id, id, pairs)
	s.held += cap(tail.value.data)
	s.len++
	s.LastID, s.Added = id, min(s.Added, math.MaxInt64-1)+1
}

func (s *Stream) tailFor(id ID, pairs [][]byte) *item[node] {
	var end place
	capacity := 0
	if s.len > 0 {
		end = s.nodes.last()
		tail := s.nodes.edit(end)
		if tail.value.takes(pairs) {
			return tail
		}
		s.held -= cap(tail.value.data)
		tail.value.seal()
		s.held += cap(tail.value.data)
		// The next node will most likely be as large as this one.
		if size := len(tail.value.data); size <= nodeWeight {
			capacity = size + size/16
		}
		end.item++
	}
	n := newNode(pairs, capacity)
	s.held += cap(n.data)
	s.nodes.insert(end, id, n)
	return s.nodes.at(s.nodes.last())
}

// Remove removes an entry, and reports whether it was there.
func (s *Stream) Remove(id ID) bool {
	p, ok := s.nodes.floor(id)
	if !ok {
		return false
	}
	it := s.nodes.at(p)
	for at := it.value.start; at < len(it.value.data); {
		found, next := it.value.step(it.id, at)
		if found == id {
			s.cut(p, at, next, 1)
			if s.MaxDeletedID.before(id) {
				s.MaxDeletedID = id
			}
			return true
		}
		at = next
	}
	return false
}

// RemoveOldest removes n entries, of which there must be as many.
func (s *Stream) RemoveOldest(n int) {
	for n > 0 {
		it := s.nodes.at(place{})
		entries, end := int(it.value.live), len(it.value.data)
		if n < entries {
			entries, end = n, it.value.start
			for range n {
				_, end = it.value.step(it.id, end)
			}
		}
		s.cut(place{}, it.value.start, end, entries)
		n -= entries
	}
}

func (s *Stream) cut(p place, from, to, entries int) {
	n := &s.nodes.edit(p).value
	s.len -= entries
	s.held -= cap(n.data)
	if entries == int(n.live) {
		s.nodes.remove(p)
		return
	}
	n.cut(from, to, entries)
	s.held += cap(n.data)
}

// CountBefore returns how many entries, up to limit, come before id.
func (s *Stream) CountBefore(limit int, id ID) (count int) {
	for it := range s.nodes.ascend(place{}) {
		n := &it.value
		if n.last.before(id) && count < limit {
			count += int(n.live)
			continue
		}
		for at := n.start; at < len(n.data); count++ {
			var found ID
			if found, at = n.step(it.id, at); !found.before(id) {
				break
			}
		}
		break
	}
	return min(count, limit)
}

// CountWhole returns how many entries, up to limit, fill the oldest nodes. With
// an ID, it counts only nodes that end before it.
func (s *Stream) CountWhole(limit int, before *ID) (count int) {
	for it := range s.nodes.ascend(place{}) {
		if int(it.value.live) > limit-count || before != nil && !it.value.last.before(*before) {
			break
		}
		count += int(it.value.live)
	}
	return count
}

// Ascend yields the entries from first to last, both included.
func (s *Stream) Ascend(first, last ID, yield func(ID, Fields) bool) {
	p, _ := s.nodes.floor(first)
	for it := range s.nodes.ascend(p) {
		n := &it.value
		if n.last.before(first) {
			continue
		}
		for at := n.start; at < len(n.data); {
			id, next := n.step(it.id, at)
			if last.before(id) || !id.before(first) && !yield(id, n.fields(at)) {
				return
			}
			at = next
		}
	}
}

// Descend yields the same entries as Ascend, last first.
func (s *Stream) Descend(first, last ID, yield func(ID, Fields) bool) {
	p, ok := s.nodes.floor(last)
	if !ok {
		return
	}
	var room [nodeEntries]int
	for it := range s.nodes.descend(p) {
		n, offsets := &it.value, room[:0]
		for at := n.start; at < len(n.data); {
			id, next := n.step(it.id, at)
			if last.before(id) {
				break
			}
			offsets, at = append(offsets, at), next
		}
		for _, at := range slices.Backward(offsets) {
			if id, _ := n.step(it.id, at); id.before(first) || !yield(id, n.fields(at)) {
				return
			}
		}
	}
}

// Newest returns the ID of the last entry, or zero.
func (s *Stream) Newest() (newest ID) {
	s.Descend(ID{}, MaxID, func(id ID, _ Fields) bool {
		newest = id
		return false
	})
	return newest
}

// SetInfo replaces Info. The LastID must not be before the last entry.
func (s *Stream) SetInfo(info Info) {
	s.Info = info
	if s.len == 0 {
		return
	}
	if tail := &s.nodes.edit(s.nodes.last()).value; info.LastID.before(tail.last) {
		tail.last = info.LastID
	}
}
