package memconn

import (
	"math/bits"
	"weak"
)

// A ring's size is a power of two within these bounds.
const (
	minBuffer = 512
	maxBuffer = 1 << 20
)

// buffer is a queue of at most maxBuffer bytes.
//
// While it is empty it holds its ring only weakly: a busy connection takes the
// same ring up again, and an idle one loses it to the garbage collector.
type buffer struct {
	ring       *[]byte // nil while the buffer is empty
	idle       weak.Pointer[[]byte]
	start, len int
}

// write appends as much of p as fits, and returns how much that is.
func (b *buffer) write(p []byte) int {
	p = p[:min(len(p), maxBuffer-b.len)]
	if len(p) == 0 {
		return 0
	}
	ring := b.reserve(b.len + len(p))
	n := copy(ring[(b.start+b.len)&(len(ring)-1):], p)
	copy(ring, p[n:])
	b.len += len(p)
	return len(p)
}

// read moves the oldest bytes into p. The buffer must not be empty.
func (b *buffer) read(p []byte) int {
	n := b.peek(p)
	b.start = (b.start + n) & (len(*b.ring) - 1)
	if b.len -= n; b.len == 0 {
		b.ring, b.start = nil, 0
	}
	return n
}

func (b *buffer) peek(p []byte) int {
	p = p[:min(len(p), b.len)]
	n := copy(p, (*b.ring)[b.start:])
	copy(p[n:], *b.ring)
	return len(p)
}

// reserve returns the ring, grown to at least size bytes.
func (b *buffer) reserve(size int) []byte {
	if b.ring == nil {
		b.ring = b.idle.Value()
	}
	if b.ring == nil || len(*b.ring) < size {
		grown := make([]byte, max(minBuffer, 1<<bits.Len(uint(size-1))))
		if b.len > 0 {
			b.peek(grown)
		}
		b.ring, b.idle, b.start = &grown, weak.Make(&grown), 0
	}
	return *b.ring
}
