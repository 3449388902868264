package rdb

import (
	"errors"
	"iter"
)

var (
	errRepeatedMember = errors.New("a member appears twice")
	errEmpty          = errors.New("the collection is empty")
)

// strings reads a count, and yields that many groups of strings of the given size.
func (d *decoder) strings(group int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for range d.count() * group {
			if !yield(d.string()) {
				return
			}
		}
	}
}

// keep makes a string outlast the reads up to the next keep.
func (d *decoder) keep(s []byte) []byte {
	d.member = append(d.member[:0], s...)
	return d.member
}

// pairs yields elements two at a time.
func (d *decoder) pairs(elements iter.Seq[[]byte]) iter.Seq2[[]byte, []byte] {
	return func(yield func(first, second []byte) bool) {
		var first []byte
		odd := false
		for element := range elements {
			if odd = !odd; odd {
				first = d.keep(element)
			} else if !yield(first, element) {
				return
			}
		}
		if odd {
			failf("the last element lacks its partner")
		}
	}
}

// A census refuses a collection whose members repeat. A payload must be refused
// before the store takes it, so its members are remembered. For a file, counting
// them is enough.
type census struct {
	count int
	seen  map[string]struct{} // nil for a file
}

func (d *decoder) newCensus() census {
	if d.isPayload() {
		return census{seen: map[string]struct{}{}}
	}
	return census{}
}

func (c *census) add(member []byte) {
	if c.count++; c.seen != nil {
		c.seen[string(member)] = struct{}{}
		c.expect(len(c.seen))
	}
}

// end refuses an empty payload. An empty collection in a file leaves no key, as
// in Redis.
func (c *census) end() {
	if c.seen != nil && c.count == 0 {
		fail(errEmpty)
	}
}

// expect takes the number of different members.
func (c *census) expect(distinct int) {
	if distinct != c.count {
		fail(errRepeatedMember)
	}
}
