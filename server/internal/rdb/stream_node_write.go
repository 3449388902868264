package rdb

import (
	"bytes"

	"github.com/posydb/posy/store"
)

// A nodeWriter collects the entries of a node.
type nodeWriter struct {
	base       store.StreamID
	names      [][]byte
	entries    int
	head, body listpackWriter
}

// streamNodes fills nodes about as far as Redis does by default. Their number comes
// first, so it takes two passes.
func (e *encoder) streamNodes(stream store.StreamView) {
	var nodes uint64
	var cutter nodeCutter
	for _, fields := range stream.All() {
		if cutter.startsNode(fields) {
			nodes++
		}
	}
	e.length(nodes)

	var w nodeWriter
	cutter = nodeCutter{}
	for id, fields := range stream.All() {
		if cutter.startsNode(fields) {
			if w.flush(e); e.err != nil {
				return
			}
			w.start(id, fields)
		}
		w.add(id, fields)
	}
	w.flush(e)
}

// A nodeCutter decides where nodes end.
type nodeCutter struct{ entries, size int }

func (c *nodeCutter) startsNode(fields store.StreamFields) bool {
	const maxEntries, maxSize = 100, 4096
	size := 0
	for name, value := range fields.All() {
		size += len(name) + len(value)
	}
	if c.entries == maxEntries || c.size+size >= maxSize {
		*c = nodeCutter{}
	}
	c.entries, c.size = c.entries+1, c.size+size
	return c.entries == 1
}

func (w *nodeWriter) start(base store.StreamID, fields store.StreamFields) {
	w.base, w.names = base, w.names[:0]
	for name := range fields.All() {
		w.names = append(w.names, name)
	}
}

func (w *nodeWriter) hasNames(fields store.StreamFields) bool {
	if fields.Len() != len(w.names) {
		return false
	}
	i := 0
	for name := range fields.All() {
		if !bytes.Equal(name, w.names[i]) {
			return false
		}
		i++
	}
	return true
}

func (w *nodeWriter) add(id store.StreamID, fields store.StreamFields) {
	before, shares, flags := w.body.count, w.hasNames(fields), int64(0)
	if shares {
		flags = entrySharesNames
	}
	w.body.integer(flags)
	w.body.integer(int64(id.Ms - w.base.Ms))
	w.body.integer(int64(id.Seq - w.base.Seq))
	if !shares {
		w.body.integer(int64(fields.Len()))
	}
	for name, value := range fields.All() {
		if !shares {
			w.body.string(name)
		}
		w.body.string(value)
	}
	w.body.integer(int64(w.body.count - before))
	w.entries++
}

func (w *nodeWriter) flush(e *encoder) {
	if w.entries == 0 {
		return
	}
	w.head.integer(int64(w.entries))
	w.head.integer(0)
	w.head.integer(int64(len(w.names)))
	for _, name := range w.names {
		w.head.string(name)
	}
	w.head.integer(0)

	e.length(rawIDSize)
	e.rawID(w.base)
	e.listpack(&w.head, &w.body)
	w.head.reset()
	w.body.reset()
	w.entries = 0
}
