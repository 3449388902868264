package rdb

import (
	"iter"

	"github.com/posydb/posy/store"
)

func readSet(d *decoder, key *store.Key) { d.putSet(key, d.strings(1)) }

func readIntset(d *decoder, key *store.Key) { d.putSet(key, intset(d.string())) }

func readListpackSet(d *decoder, key *store.Key) { d.putSet(key, listpack(d.string())) }

func (d *decoder) putSet(key *store.Key, members iter.Seq[[]byte]) {
	census := d.newCensus()
	n := key.SetMembers(func(yield func([]byte) bool) {
		for member := range members {
			if census.add(member); !yield(member) {
				return
			}
		}
		census.end()
	})
	census.expect(n)
}

func writeSet(e *encoder, entry *store.Entry) {
	e.length(uint64(entry.Len()))
	for member := range entry.Members() {
		if e.string(member); e.err != nil {
			return
		}
	}
}
