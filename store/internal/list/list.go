package list

import (
	"slices"
	"unsafe"
)

const (
	// nodeBytes bounds a node, unless it holds just one element.
	nodeBytes = 8 << 10
	// recycleFrom is the number of nodes from which a list keeps a spare buffer.
	recycleFrom = 8
)

// List is a deque of nodes, none of them empty. The zero value is empty.
//
// Clones share buffers. A list may write only to those of nodes of its own
// generation, and cloning starts a new one for both.
type List struct {
	nodes      deque
	len        int
	bytes      int // of all buffers
	generation uint64
	spare      []byte // lets a long queue flow without allocating
}

// Len returns the number of elements.
func (l *List) Len() int { return l.len }

// Size returns the bytes held, including those shared with clones.
func (l *List) Size() int { return int(unsafe.Sizeof(*l)) + l.nodes.size() + l.bytes }

// Clone returns a copy, in time that follows the number of nodes. Others may be
// reading the list meanwhile.
func (l *List) Clone() *List {
	l.generation++
	return &List{
		nodes: deque{slots: slices.Clone(l.nodes.all()), len: l.nodes.len},
		len:   l.len, bytes: l.bytes - len(l.spare), generation: l.generation,
	}
}

// Push adds a copy of an element.
func (l *List) Push(at End, element []byte) {
	size := sizeInRun(element)
	if l.len == 0 || l.nodes.end(at).room(at) < size || !l.owns(l.nodes.end(at)) {
		if l.len > 0 {
			element = l.nodes.end(at).apart(element)
		}
		l.makeRoom(at, size)
	}
	n := l.nodes.end(at)
	if n.extend(at, size); at == Front {
		n.run()[:size].fill(element)
	} else {
		n.run()[n.used()-size:].fill(element)
	}
	n.count++
	l.len++
}

// Discard removes elements at one end. There must be so many.
func (l *List) Discard(at End, count int) {
	l.len -= count
	for count > 0 && count >= l.nodes.end(at).count {
		i := l.nodes.index(at, 0)
		count -= l.nodes.end(at).count
		l.release(l.nodes.end(at))
		l.nodes.replace(i, i+1)
	}
	if count > 0 {
		n := l.nodes.end(at)
		n.extend(at, len(n.run().skip(at, count))-n.used())
		n.count -= count
		if l.nodes.len < recycleFrom {
			l.trim(n, len(n.buffer)/4*3)
		}
	}
}

// locate returns the node that holds element i, and its position in there.
func (l *List) locate(i int) (n, position int) {
	nodes := l.nodes.all()
	if i < l.len/2 {
		for ; i >= nodes[n].count; n++ {
			i -= nodes[n].count
		}
		return n, i
	}
	for n, i = len(nodes), i-l.len; i < 0; i += nodes[n].count {
		n--
	}
	return n, i
}

func (l *List) owns(n *node) bool { return n.generation == l.generation }

// makeRoom leaves room for so many bytes in an end node that the list owns. A
// run moves only if that wins room in proportion, so pushes take constant time
// on average.
func (l *List) makeRoom(at End, size int) {
	const fullFrom = nodeBytes - nodeBytes/16
	if l.len == 0 || l.nodes.end(at).used()+size > fullFrom {
		if l.len > 0 {
			l.trim(l.nodes.end(at), nodeBytes/16)
		}
		l.nodes.push(at, node{generation: l.generation})
	}
	n := l.nodes.end(at)
	old, needed := *n, n.used()+size
	if !l.owns(n) || len(n.buffer) < min(needed+needed/4, max(nodeBytes, needed)) {
		capacity := min(needed+max(needed/2, l.bytes/recycleFrom), nodeBytes)
		if size > nodeBytes/4 {
			capacity = needed // the room would seldom be filled
		}
		*n = l.newNode(capacity, n.count)
		l.release(&old)
	}
	behind := 0 // the room to leave at the other end
	if l.nodes.len == 1 {
		behind = (len(n.buffer) - needed) / 4
	}
	if n.head = behind; at == Front {
		n.head = len(n.buffer) - behind - old.used()
	}
	n.tail = n.head + copy(n.buffer[n.head:], old.run())
}

// trim gives back a node's room if that is more than it is allowed.
func (l *List) trim(n *node, allowed int) {
	const negligible = 128
	if len(n.buffer)-n.used() > max(allowed, negligible) && !n.oversized() {
		l.rewrite(n)
	}
}

// rewrite moves a node's run to a buffer that the list owns, and that just holds it.
func (l *List) rewrite(n *node) {
	old := *n
	*n = l.join([]node{old})
	l.release(&old)
}

// join returns a node with a copy of the others' runs.
func (l *List) join(others []node) node {
	size, count := 0, 0
	for i := range others {
		size, count = size+others[i].used(), count+others[i].count
	}
	n := l.newNode(size, count)
	for i := range others {
		n.tail += copy(n.buffer[n.tail:], others[i].run())
	}
	return n
}

func (l *List) newNode(capacity, count int) node {
	n := node{count: count, generation: l.generation}
	if capacity == nodeBytes && l.spare != nil {
		n.buffer, l.spare = l.spare, nil
		return n
	}
	n.buffer = slices.Grow(n.buffer, capacity)
	n.buffer = n.buffer[:cap(n.buffer)] // the allocator rounds up
	l.bytes += len(n.buffer)
	return n
}

// release gives up a node's buffer.
func (l *List) release(n *node) {
	switch {
	case l.nodes.len < recycleFrom:
		l.bytes -= len(l.spare)
		l.spare = nil
	case l.spare == nil && len(n.buffer) == nodeBytes && l.owns(n):
		l.spare = n.buffer
		return
	}
	l.bytes -= len(n.buffer)
}
