package rdb

import (
	"math"
	"slices"
	"strconv"

	"github.com/posydb/posy/store"
)

// A stream's entries come in nodes, each an ID, its base, and a listpack:
//
//	head   live entries, deleted entries, number of names, the names, 0
//	entry  flags, ID less the base, values, number of elements so far
//
// An entry that lacks the head's names has their number, and each before its value.
const (
	entryDeleted     = 1
	entrySharesNames = 2
)

// A nodeReader takes a node's listpack apart. Its buffers serve node after node.
type nodeReader struct {
	packedReader
	taken   int
	numbers []byte   // the text of the node's names and the entry's fields that are integers
	shared  [][]byte // the head's names, each before room for a value
	own     [][]byte
}

func (n *nodeReader) element() []byte {
	before := len(n.rest)
	element := n.listpackElement()
	n.listpackTrailer(before - len(n.rest))
	n.taken++
	return element
}

// text returns an element that outlasts the next.
func (n *nodeReader) text() []byte {
	element := n.element()
	if len(element) == 0 || &element[0] != &n.digits[0] {
		return element
	}
	n.numbers = append(n.numbers, element...)
	return n.numbers[len(n.numbers)-len(element):]
}

func (n *nodeReader) number() int64 {
	number, err := strconv.ParseInt(string(n.element()), 10, 64)
	n.require(err == nil)
	return number
}

// count reads the number of things that follow, each of two bytes or more.
func (n *nodeReader) count() int {
	count := n.number()
	n.require(0 <= count && count <= int64(len(n.rest)/2))
	return int(count)
}

// pairs reads a number of fields, and makes room for them in buffer.
func (n *nodeReader) pairs(buffer [][]byte) [][]byte {
	size := 2 * n.count()
	return slices.Grow(buffer[:0], size)[:size]
}

// names reads the head's names, and returns their size.
func (n *nodeReader) names() (size int) {
	n.shared = n.pairs(n.shared)
	for i := 0; i < len(n.shared); i += 2 {
		n.shared[i] = n.text()
		size += len(n.shared[i])
	}
	n.require(n.number() == 0)
	return size
}

// entry returns fields that are valid until the next.
func (n *nodeReader) entry(base store.StreamID) (flags int64, id store.StreamID, pairs [][]byte) {
	taken, numbers := n.taken, len(n.numbers)
	flags = n.number()
	id = store.StreamID{Ms: base.Ms + uint64(n.number()), Seq: base.Seq + uint64(n.number())}
	pairs, first, step := n.shared, 1, 2
	if flags&entrySharesNames == 0 {
		n.own = n.pairs(n.own)
		pairs, first, step = n.own, 0, 1
	}
	for i := first; i < len(pairs); i += step {
		pairs[i] = n.text()
	}
	elements := int64(n.taken - taken)
	n.require(n.number() == elements && flags&^(entryDeleted|entrySharesNames) == 0)
	n.numbers = n.numbers[:numbers]
	return flags, id, pairs
}

func (l *streamLoad) readNode() {
	n := &l.node
	n.format, n.taken, n.numbers = "stream's node", 0, n.numbers[:0]
	rawBase := l.string()
	n.require(len(rawBase) == rawIDSize)
	base := parseRawID(rawBase)
	n.rest = l.string()
	size := len(n.rest)
	n.require(uint64(n.uint32()) == uint64(size))
	elements := int(le.Uint16(n.take(2)))

	live, deleted, namesSize := n.count(), n.count(), n.names()
	for range live + deleted {
		flags, id, pairs := n.entry(base)
		if flags&entryDeleted != 0 {
			continue
		}
		if flags&entrySharesNames != 0 {
			l.repeat(namesSize)
			l.spend(int64(namesSize))
		}
		accepted(l.built.Add(id, pairs...))
		if live, l.len = live-1, l.len+1; l.len == 1 {
			l.first = id
		}
	}
	n.require(live == 0 && n.byte() == endOfPacked && len(n.rest) == 0)
	n.require(elements == n.taken || elements == math.MaxUint16)
}
