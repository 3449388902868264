package set

import (
	"bytes"

	"github.com/posydb/posy/store/internal/dense"
)

const (
	maxPackedMembers = 32
	maxPackedBytes   = 512
	maxPackedMember  = 255
)

// Packed is a small set in one run of bytes, which the store keeps next to its
// key: a count, then each member after a length byte. Nil is the empty set.
type Packed []byte

// Room is large enough for any Packed.
type Room [maxPackedBytes]byte

// Len returns the number of members.
func (p Packed) Len() int {
	if len(p) == 0 {
		return 0
	}
	return int(p[0])
}

// Fits reports whether the set would still be small with member added.
func (p Packed) Fits(member []byte) bool {
	return p.Len() < maxPackedMembers && len(member) <= maxPackedMember && len(p)+len(member) < maxPackedBytes
}

// With appends to dst the set with a new member that Fits.
func (p Packed) With(dst, member []byte) Packed {
	dst = append(dst, byte(p.Len()+1))
	dst = append(dst, p.members()...)
	dst = append(dst, byte(len(member)))
	return append(dst, member...)
}

// Without appends to dst the set without the member at a position.
func (p Packed) Without(dst []byte, position int) Packed {
	from := p.from(position)
	_, after := cut(from)
	dst = append(dst, p[0]-1)
	dst = append(dst, p[1:len(p)-len(from)]...)
	return append(dst, after...)
}

// Unpack returns the same members as a Set.
func (p Packed) Unpack(seed dense.Seed) *Set {
	s := New(seed)
	p.addTo(s)
	return s
}

func (p Packed) addTo(s *Set) {
	for rest := p.members(); len(rest) > 0; {
		var member []byte
		member, rest = cut(rest)
		s.Add(member)
	}
}

func (p Packed) find(member []byte) int {
	rest := p.members()
	for position := 0; len(rest) > 0; position++ {
		var candidate []byte
		if candidate, rest = cut(rest); bytes.Equal(candidate, member) {
			return position
		}
	}
	return -1
}

func (p Packed) members() []byte { return p[min(1, len(p)):] }

func (p Packed) from(position int) []byte {
	rest := p.members()
	for range position {
		_, rest = cut(rest)
	}
	return rest
}

func cut(members []byte) (first, rest []byte) {
	end := 1 + int(members[0])
	return members[1:end:end], members[end:]
}
