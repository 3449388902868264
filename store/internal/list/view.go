package list

const (
	maxPackedElements = 64
	maxPackedBytes    = 512
)

// Packed is a tiny list, which the store keeps next to its key: a count, then a
// run. Nil is the empty list.
type Packed []byte

// Room is large enough for any Packed.
type Room [maxPackedBytes]byte

// Len returns the number of elements.
func (p Packed) Len() int {
	if len(p) == 0 {
		return 0
	}
	return int(p[0])
}

// Fits reports whether the list would still be tiny with element added.
func (p Packed) Fits(element []byte) bool {
	return p.Len() < maxPackedElements && len(p.run())+sizeInRun(element) < maxPackedBytes
}

// With returns, in room, the list with an element that Fits.
func (p Packed) With(room *Room, at End, element []byte) Packed {
	old, size := p.run(), sizeInRun(element)
	room[0] = byte(p.Len() + 1)
	r := run(room[1 : 1+len(old)+size])
	if at == Front {
		r[:size].fill(element)
		copy(r[size:], old)
	} else {
		r[copy(r, old):].fill(element)
	}
	return room[:1+len(r)]
}

// Without returns, in room, the list without n elements at one end.
func (p Packed) Without(room *Room, at End, n int) Packed {
	return append(append(room[:0], byte(p.Len()-n)), p.run().skip(at, n)...)
}

// Unpack returns the same elements as a List.
func (p Packed) Unpack() *List {
	l := &List{len: p.Len()}
	if l.len > 0 {
		l.nodes.push(Back, l.join([]node{{buffer: p, head: 1, tail: len(p), count: l.len}}))
	}
	return l
}

// Pack returns the list in room, if it is tiny.
func (l *List) Pack(room *Room) (p Packed, ok bool) {
	if l.len > maxPackedElements {
		return nil, false
	}
	p, room[0] = room[:1], byte(l.len)
	for _, n := range l.nodes.all() {
		if len(p)+n.used() > maxPackedBytes {
			return nil, false
		}
		p = append(p, n.run()...)
	}
	return p, true
}

func (p Packed) run() run { return run(p[min(1, len(p)):]) }

// View reads a list in either form. The zero value is empty.
type View struct {
	Full   *List
	Packed Packed
}

// Len returns the number of elements.
func (v View) Len() int {
	if v.Full != nil {
		return v.Full.len
	}
	return v.Packed.Len()
}

// Peek returns the element at one end of a list that is not empty.
func (v View) Peek(at End) []byte {
	r := v.Packed.run()
	if v.Full != nil {
		r = v.Full.nodes.end(at).run()
	}
	element, _ := r.cut(at)
	return element
}

// All yields the elements in order.
func (v View) All(yield func([]byte) bool) { v.Walk(Front, 0, v.Len(), yield) }

// At returns element i.
func (v View) At(i int) []byte {
	r, count := v.Packed.run(), v.Packed.Len()
	if v.Full != nil {
		var n int
		n, i = v.Full.locate(i)
		holder := &v.Full.nodes.all()[n]
		r, count = holder.run(), holder.count
	}
	element, _ := r[r.offset(i, count):].first()
	return element
}

// Walk yields the elements from start up to end, beginning with the one that is
// nearest to an end of the list. Positions beyond the list are left out.
func (v View) Walk(from End, start, end int, yield func([]byte) bool) {
	if start, end = max(start, 0), min(end, v.Len()); start >= end {
		return
	}
	nodes, i, step := []node{{buffer: v.Packed, head: 1, tail: len(v.Packed), count: v.Packed.Len()}}, 0, 1
	skipped := start
	if from == Back {
		skipped, step = end-1, -1
	}
	if v.Full != nil {
		nodes = v.Full.nodes.all()
		i, skipped = v.Full.locate(skipped)
	}
	if from == Back {
		skipped = nodes[i].count - 1 - skipped
	}
	for left := end - start; left > 0; i, skipped = i+step, 0 {
		left = nodes[i].run().walk(from, skipped, nodes[i].count, left, yield)
	}
}
