package rdb

import (
	"iter"

	"github.com/posydb/posy/store"
)

func readList(d *decoder, key *store.Key) { d.putList(key, d.strings(1)) }

func readZiplistList(d *decoder, key *store.Key) { d.putList(key, ziplist(d.string())) }

func readZiplistQuicklist(d *decoder, key *store.Key) {
	d.putList(key, d.listNodes(func() iter.Seq[[]byte] { return ziplist(d.string()) }))
}

func readQuicklist(d *decoder, key *store.Key) {
	const plainNode, packedNode = 1, 2
	d.putList(key, d.listNodes(func() iter.Seq[[]byte] {
		switch kind := d.length(); kind {
		case plainNode:
			return func(yield func([]byte) bool) { yield(d.string()) }
		case packedNode:
		default:
			failf("a list has a node of the unknown kind %d", kind)
		}
		return listpack(d.string())
	}))
}

// listNodes reads a count, and yields the elements of that many nodes.
func (d *decoder) listNodes(node func() iter.Seq[[]byte]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for range d.count() {
			for element := range node() {
				if !yield(element) {
					return
				}
			}
		}
	}
}

func (d *decoder) putList(key *store.Key, elements iter.Seq[[]byte]) {
	key.SetElements(func(yield func([]byte) bool) {
		empty := true
		for element := range elements {
			if empty = false; !yield(element) {
				return
			}
		}
		if empty && d.isPayload() {
			fail(errEmpty)
		}
	})
}

func writeList(e *encoder, entry *store.Entry) {
	e.length(uint64(entry.Len()))
	for element := range entry.Elements() {
		if e.string(element); e.err != nil {
			return
		}
	}
}
