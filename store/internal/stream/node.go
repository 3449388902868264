package stream

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/posydb/posy/store/internal/dense"
)

// A node takes no more entries once it has had nodeEntries, or would weigh nodeWeight.
// Both are Redis's defaults, because approximate trimming shows where nodes end.
const (
	nodeEntries = 100
	nodeWeight  = 4096
)

// A node is a run of entries, filed under the ID of the first that it had, its base.
// Its bytes never change, so clones share them. Only the last node has room to append.
//
// The data starts with the field names of the first entry, as a count and one string
// of strings. Each entry is its ID, less the base; its number of fields, or 0 if it has
// the node's names; and one string of its values, or of its names and values.
type node struct {
	data   []byte
	last   ID     // even if that entry is gone
	start  int    // of the first entry that is left
	weight uint16 // see weigh
	live   uint8
	added  uint8
}

// Fields are the names and values of an entry.
type Fields struct {
	len    int
	names  []byte // nil if they alternate with the values
	values []byte
}

// Len returns the number of pairs.
func (f Fields) Len() int { return f.len }

// All yields each name with its value.
func (f Fields) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		names, values := f.names, f.values
		for range f.len {
			var name, value []byte
			if f.names == nil {
				name, values = dense.CutSized(values)
			} else {
				name, names = dense.CutSized(names)
			}
			if value, values = dense.CutSized(values); !yield(name, value) {
				return
			}
		}
	}
}

// newNode returns a node with the names of pairs, and no entry.
func newNode(pairs [][]byte, capacity int) node {
	data := binary.AppendUvarint(make([]byte, 0, capacity), uint64(len(pairs)/2))
	data = appendStrings(data, pairs, 2)
	return node{data: data, start: len(data), weight: uint16(min(weighHeader(pairs), nodeWeight))}
}

func (n *node) takes(pairs [][]byte) bool {
	weight := int(n.weight)
	for _, s := range pairs {
		weight += len(s)
	}
	return n.added < nodeEntries && weight < nodeWeight
}

func (n *node) add(base, id ID, pairs [][]byte) {
	offset := ID{id.Ms - base.Ms, id.Seq - base.Seq}
	n.data = binary.AppendVarint(binary.AppendUvarint(n.data, offset.Ms), int64(offset.Seq))
	shared := n.hasNames(pairs)
	if shared {
		n.data = appendStrings(append(n.data, 0), pairs[1:], 2)
	} else {
		n.data = appendStrings(binary.AppendUvarint(n.data, uint64(len(pairs)/2)), pairs, 1)
	}
	n.weight = uint16(min(int(n.weight)+weigh(offset, pairs, shared), nodeWeight))
	n.last = id
	n.live++
	n.added++
}

// seal gives up the room to append.
func (n *node) seal() {
	if cap(n.data)-len(n.data) > len(n.data)/8 {
		n.data = bytes.Clone(n.data)
	}
	n.data = slices.Clip(n.data)
}

// cut removes so many entries, which lie between two offsets.
func (n *node) cut(from, to, entries int) {
	n.live -= uint8(entries)
	if from == n.start {
		n.start = to
		return
	}
	_, _, header := n.names()
	n.data = slices.Clip(slices.Concat(n.data[:header], n.data[n.start:from], n.data[to:]))
	n.start = header
}

func (n *node) names() (count int, names []byte, end int) {
	fields, rest := cutNumber(n.data)
	names, rest = dense.CutSized(rest)
	return int(fields), names, len(n.data) - len(rest)
}

func (n *node) hasNames(pairs [][]byte) bool {
	count, names, _ := n.names()
	if 2*count != len(pairs) {
		return false
	}
	for i := range count {
		var name []byte
		if name, names = dense.CutSized(names); !bytes.Equal(name, pairs[2*i]) {
			return false
		}
	}
	return true
}

// step returns the ID of the entry at an offset, and the offset of the next.
func (n *node) step(base ID, at int) (id ID, next int) {
	ms, rest := cutNumber(n.data[at:])
	seq, width := binary.Varint(rest)
	_, rest = cutNumber(rest[width:])
	_, rest = dense.CutSized(rest)
	return ID{base.Ms + ms, base.Seq + uint64(seq)}, len(n.data) - len(rest)
}

func (n *node) fields(at int) (f Fields) {
	_, rest := cutNumber(n.data[at:])
	_, rest = cutNumber(rest)
	count, rest := cutNumber(rest)
	f.values, _ = dense.CutSized(rest)
	if f.len = int(count); count == 0 {
		f.len, f.names, _ = n.names()
	}
	return f
}

// appendStrings appends every step-th string, all inside one string.
func appendStrings(dst []byte, strings [][]byte, step int) []byte {
	var scratch [binary.MaxVarintLen64]byte
	size := 0
	for i := 0; i < len(strings); i += step {
		size += binary.PutUvarint(scratch[:], uint64(len(strings[i]))) + len(strings[i])
	}
	dst = slices.Grow(binary.AppendUvarint(dst, uint64(size)), size)
	for i := 0; i < len(strings); i += step {
		dst = dense.AppendSized(dst, strings[i])
	}
	return dst
}

func cutNumber(b []byte) (n uint64, rest []byte) {
	n, width := binary.Uvarint(b)
	return n, b[width:]
}
