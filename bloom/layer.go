package bloom

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

// layout says where an item's bits lie in a layer. Its values are part of the binary format.
type layout uint8

const (
	// classic spreads an item's bits over the whole layer, which needs the fewest bits.
	classic layout = 1
	// blocked sets one bit in each word of one 512-bit block, which costs one cache miss.
	blocked layout = 2
	// stepped is RedisBloom's, which a [walk] reads and writes. It is never stored by number.
	stepped layout = 3
)

const (
	wordBits   = 64
	wordBytes  = 8
	blockWords = 8

	// batchSize is a little above the number of cache misses that a core keeps in flight.
	batchSize = 32

	// Odd constants with balanced bits. They are part of the binary format.
	drawStep = 0x9e3779b97f4a7c15
	mixKey   = 0xe7037ed1a0b428db
)

// A layer is one fixed-size Bloom filter.
type layer struct {
	bits     bitset.BitSet
	capacity int64
	count    int64
	hashes   int // positions per item
	layout   layout
}

func newLayer(s shape, capacity int64) layer {
	return layer{
		bits:     *bitset.MustNew(uint(s.words) * wordBits),
		capacity: capacity,
		hashes:   s.hashes,
		layout:   s.layout,
	}
}

func (l *layer) shape() shape {
	return shape{layout: l.layout, hashes: l.hashes, words: len(l.bits.Words())}
}

func (l *layer) full() bool { return l.count >= l.capacity }

// draw returns the i-th 64-bit value derived from an item's hash. Each is mixed by itself:
// values in arithmetic progression fall on too few distinct patterns in a small layer.
func draw(h uint64, i int) uint64 {
	x := h + uint64(i)*drawStep
	hi, lo := bits.Mul64(x, x^mixKey)
	return hi ^ lo
}

// position maps the i-th draw evenly onto [0, n).
func position(h uint64, i int, n uint64) uint64 {
	p, _ := bits.Mul64(draw(h, i), n)
	return p
}

// probe returns the word that holds a classic layer's i-th position, with that bit lowest.
func probe(words []uint64, h uint64, i int) uint64 {
	p := position(h, i, uint64(len(words))*wordBits)
	return words[p/wordBits] >> (p % wordBits)
}

// block returns an item's block in a blocked layer.
func block(words []uint64, h uint64) *[blockWords]uint64 {
	first := position(h, 0, uint64(len(words))/blockWords) * blockWords
	return (*[blockWords]uint64)(words[first : first+blockWords])
}

// testBlock returns 1 if b has the bit that x selects in each of its words, and otherwise 0.
func testBlock(b *[blockWords]uint64, x uint64) uint64 {
	return 1 & (b[0] >> (x & 63)) & (b[1] >> (x >> 6 & 63)) &
		(b[2] >> (x >> 12 & 63)) & (b[3] >> (x >> 18 & 63)) &
		(b[4] >> (x >> 24 & 63)) & (b[5] >> (x >> 30 & 63)) &
		(b[6] >> (x >> 36 & 63)) & (b[7] >> (x >> 42 & 63))
}

// test returns 1 if all of the item's bits are set, and otherwise 0.
func (l *layer) test(h uint64) uint64 {
	words := l.bits.Words()
	if l.layout == blocked {
		return testBlock(block(words, h), draw(h, 1))
	}
	// A branch on one bit is a coin toss. Four bits together reject 15 absent items in 16,
	// which the processor predicts, and their loads overlap.
	i := 0
	for ; i+4 <= l.hashes; i += 4 {
		if probe(words, h, i)&probe(words, h, i+1)&probe(words, h, i+2)&probe(words, h, i+3)&1 == 0 {
			return 0
		}
	}
	all := uint64(1)
	for ; i < l.hashes; i++ {
		all &= probe(words, h, i)
	}
	return all
}

// testEach sets found[i] to 1 if the layer contains hashes[i].
func (l *layer) testEach(found *[batchSize]uint64, hashes []uint64) {
	words := l.bits.Words()
	if l.layout == classic {
		// Each test already has four loads in flight.
		for i, h := range hashes {
			found[i] |= l.test(h)
		}
		return
	}
	// The middle loop reads one bit of each item. It is so short that the processor starts
	// many of its loads at once, and the last loop finds the blocks in cache.
	var blocks [batchSize]*[blockWords]uint64
	var first [batchSize]uint64
	for i, h := range hashes {
		blocks[i] = block(words, h)
	}
	for i, b := range blocks[:len(hashes)] {
		first[i] = b[0]
	}
	for i, h := range hashes {
		x := draw(h, 1)
		found[i] |= first[i] >> (x & 63) & testBlock(blocks[i], x)
	}
}

// set sets the item's bits and reports whether any was clear.
func (l *layer) set(h uint64) bool {
	words := l.bits.Words()
	var fresh uint64
	if l.layout == blocked {
		b, x := block(words, h), draw(h, 1)
		fresh = setBit(&b[0], x) | setBit(&b[1], x>>6) | setBit(&b[2], x>>12) | setBit(&b[3], x>>18) |
			setBit(&b[4], x>>24) | setBit(&b[5], x>>30) | setBit(&b[6], x>>36) | setBit(&b[7], x>>42)
		return fresh != 0
	}
	for i := range l.hashes {
		p := position(h, i, uint64(len(words))*wordBits)
		fresh |= setBit(&words[p/wordBits], p)
	}
	return fresh != 0
}

// setBit sets bit p mod 64 of a word, and returns non-zero if it was clear.
func setBit(word *uint64, p uint64) uint64 {
	old := *word
	*word = old | 1<<(p%wordBits)
	return *word ^ old
}
