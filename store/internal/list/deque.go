package list

import (
	"bytes"
	"unsafe"
)

// A node is a run in a buffer that may have room at both ends.
type node struct {
	buffer     []byte
	head, tail int
	count      int
	generation uint64 // see List
}

func (n *node) run() run { return n.buffer[n.head:n.tail] }

func (n *node) used() int { return n.tail - n.head }

// oversized nodes take nothing more and give nothing back, lest a small edit
// copy a huge element.
func (n *node) oversized() bool { return n.used() > nodeBytes }

func (n *node) room(at End) int {
	switch {
	case n.oversized():
		return 0
	case at == Front:
		return n.head
	}
	return len(n.buffer) - n.tail
}

// apart returns the element, or a copy if it lies in the node, whose bytes are
// about to move.
func (n *node) apart(element []byte) []byte {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(element))) - uintptr(unsafe.Pointer(unsafe.SliceData(n.buffer)))
	if offset < uintptr(len(n.buffer)) {
		return bytes.Clone(element)
	}
	return element
}

// extend moves one end outwards, or inwards by a negative number of bytes.
func (n *node) extend(at End, by int) {
	if at == Front {
		n.head -= by
	} else {
		n.tail += by
	}
}

// A deque is nodes in one array, with room at both ends.
type deque struct {
	slots      []node
	start, len int
}

func (d *deque) size() int { return len(d.slots) * int(unsafe.Sizeof(node{})) }

func (d *deque) all() []node { return d.slots[d.start : d.start+d.len] }

// index returns the position of the node that is so many from an end.
func (d *deque) index(from End, n int) int {
	if from == Front {
		return n
	}
	return d.len - 1 - n
}

func (d *deque) end(at End) *node { return &d.slots[d.start+d.index(at, 0)] }

func (d *deque) push(at End, n node) {
	if at == Front {
		d.replace(0, 0, n)
	} else {
		d.replace(d.len, d.len, n)
	}
}

// replace puts others in the place of the nodes from i up to j. It moves the
// nodes on the shorter side.
func (d *deque) replace(i, j int, others ...node) {
	old, growth := d.all(), len(others)-(j-i)
	before, after := old[:i], old[j:]
	d.len += growth
	if len(before) < len(after) {
		d.start -= growth
	}
	switch {
	case d.start < 0 || d.start+d.len > len(d.slots) || d.len < len(d.slots)/4:
		d.slots, d.start = make([]node, d.len+d.len/2*2), d.len/2
		copy(d.all(), before)
		copy(d.all()[i+len(others):], after)
	case len(before) < len(after):
		copy(d.all(), before)
		clear(old[:max(-growth, 0)])
	default:
		copy(d.all()[i+len(others):], after)
		clear(old[min(d.len, len(old)):])
	}
	copy(d.all()[i:], others)
}
