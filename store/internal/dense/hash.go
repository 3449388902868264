package dense

import (
	"encoding/binary"
	"math/bits"
)

// Seed keys the hash functions. Unlike hash/maphash's seeds it can be chosen,
// which makes a server repeatable in tests. Its bits must look random.
type Seed uint64

const (
	goldenRatio = 0x9e3779b97f4a7c15
	rootOfThree = 0xbb67ae8584caa73b
)

// Bytes hashes b.
func (s Seed) Bytes(b []byte) uint64 {
	le := binary.LittleEndian
	// Both factors of each product are keyed, so no chosen input zeroes one.
	left, right := uint64(s)*goldenRatio, uint64(s)
	var x, y uint64
	switch n := len(b); {
	case n > 16:
		for rest := b; len(rest) > 16; rest = rest[16:] {
			right = fold(le.Uint64(rest)^left, le.Uint64(rest[8:])^right)
		}
		x, y = le.Uint64(b[n-16:]), le.Uint64(b[n-8:])
	case n >= 8:
		x, y = le.Uint64(b), le.Uint64(b[n-8:])
	case n >= 4:
		x, y = uint64(le.Uint32(b)), uint64(le.Uint32(b[n-4:]))
	case n > 0:
		x = uint64(b[0])<<16 | uint64(b[n/2])<<8 | uint64(b[n-1])
	}
	return fold(fold(x^left, y^right)^uint64(len(b)), rootOfThree)
}

// Int hashes n.
func (s Seed) Int(n int64) uint64 {
	return fold(fold(uint64(n)^uint64(s), goldenRatio), rootOfThree)
}

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}
