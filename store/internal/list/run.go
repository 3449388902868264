// Package list holds the store's lists: tiny ones in one run of bytes, and the
// others as a deque of such runs.
package list

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// End is one of a list's two ends.
type End uint8

// The ends.
const (
	Front End = iota
	Back
)

// A run is elements end to end. Each has its length before it as a varint, and
// again behind it with the bytes reversed, so a run can be read from either end.
type run []byte

// sizeInRun returns the bytes that an element takes with its lengths.
func sizeInRun(element []byte) int {
	return len(element) + 2*((bits.Len(uint(len(element))|1)+6)/7)
}

// fill writes one element into a run of just its size.
func (r run) fill(element []byte) {
	width := binary.PutUvarint(r, uint64(len(element)))
	copy(r[width:], element)
	for i, b := range r[:width] {
		r[len(r)-1-i] = b
	}
}

func (r run) first() (element []byte, rest run) {
	length, width := int(r[0]), 1
	if length >= 0x80 {
		for length &= 0x7f; r[width-1] >= 0x80; width++ {
			length |= int(r[width]&0x7f) << (7 * width)
		}
	}
	end := width + length
	return r[width:end:end], r[end+width:]
}

func (r run) last() (element []byte, rest run) {
	length, width := int(r[len(r)-1]), 1
	if length >= 0x80 {
		for length &= 0x7f; r[len(r)-width] >= 0x80; width++ {
			length |= int(r[len(r)-1-width]&0x7f) << (7 * width)
		}
	}
	end := len(r) - width
	return r[end-length : end : end], r[:end-length-width]
}

func (r run) cut(at End) (element []byte, rest run) {
	if at == Front {
		return r.first()
	}
	return r.last()
}

// skip returns the run without n elements at one end.
func (r run) skip(at End, n int) run {
	for range n {
		_, r = r.cut(at)
	}
	return r
}

// offset returns where element i of count starts. It walks from the nearer end.
func (r run) offset(i, count int) int {
	if i <= count/2 {
		return len(r) - len(r.skip(Front, i))
	}
	return len(r.skip(Back, count-i))
}

// walk yields up to n elements, inwards from the one that is so many from an
// end. It returns how many of the n are left, or 0 if yield has had enough.
func (r run) walk(from End, skipped, count, n int, yield func([]byte) bool) int {
	var element []byte
	if from == Front {
		for r = r[r.offset(skipped, count):]; n > 0 && len(r) > 0; n-- {
			if element, r = r.first(); !yield(element) {
				return 0
			}
		}
		return n
	}
	for r = r[:r.offset(count-skipped, count)]; n > 0 && len(r) > 0; n-- {
		if element, r = r.last(); !yield(element) {
			return 0
		}
	}
	return n
}

// count returns how many elements equal target, up to a limit.
func (r run) count(from End, target []byte, limit int) (n int) {
	for len(r) > 0 && n < limit {
		var element []byte
		if element, r = r.cut(from); bytes.Equal(element, target) {
			n++
		}
	}
	return n
}

// remove closes up the run towards one end's opposite, without the n elements
// nearest to that end that equal target. It returns the bytes freed at that end.
func (r run) remove(from End, target []byte, n int) (freed int) {
	size := sizeInRun(target)
	rest := r
	for found := 0; found < n; {
		var element []byte
		if element, rest = rest.cut(from); bytes.Equal(element, target) {
			found++
		}
	}
	// The way back, from the farthest match, moves each byte once.
	passed := r[:len(r)-len(rest)]
	if from == Back {
		passed = r[len(rest):]
	}
	for len(passed) > 0 {
		element, others := passed.cut(Back - from)
		switch {
		case bytes.Equal(element, target):
			freed += size
		case from == Front:
			copy(r[len(others)+freed:], passed[len(others):])
		default:
			copy(r[len(r)-len(passed)-freed:], passed[:len(passed)-len(others)])
		}
		passed = others
	}
	return freed
}
