package rdb

import (
	"iter"
	"math"

	"github.com/posydb/posy/server/internal/resp"
)

// listpackFraming is the size of an empty listpack.
const listpackFraming = 4 + 2 + 1

// FitsListpack reports whether Redis could pack the elements into limit bytes.
func FitsListpack(elements iter.Seq[[]byte], limit int) bool {
	var w listpackWriter
	for element := range elements {
		if n, ok := resp.ParseInt(element); ok {
			w.integer(n)
		} else {
			w.string(element[:min(len(element), limit)])
		}
		if listpackFraming+len(w.elements) > limit {
			return false
		}
	}
	return true
}

// A listpackWriter collects the elements of a listpack.
type listpackWriter struct {
	elements []byte
	count    int
}

func (w *listpackWriter) reset() { w.elements, w.count = w.elements[:0], 0 }

func (w *listpackWriter) integer(n int64) {
	start := len(w.elements)
	switch {
	case 0 <= n && n < 1<<7:
		w.elements = append(w.elements, byte(n))
	case -1<<12 <= n && n < 1<<12:
		w.elements = be.AppendUint16(w.elements, 0xc000|uint16(n)&0x1fff)
	case n == int64(int16(n)):
		w.elements = le.AppendUint16(append(w.elements, 0xf1), uint16(n))
	case -1<<23 <= n && n < 1<<23:
		w.elements = append(w.elements, 0xf2, byte(n), byte(n>>8), byte(n>>16))
	case n == int64(int32(n)):
		w.elements = le.AppendUint32(append(w.elements, 0xf3), uint32(n))
	default:
		w.elements = le.AppendUint64(append(w.elements, 0xf4), uint64(n))
	}
	w.trailer(len(w.elements) - start)
}

func (w *listpackWriter) string(s []byte) {
	start := len(w.elements)
	switch n := len(s); {
	case n < 1<<6:
		w.elements = append(w.elements, 0x80|byte(n))
	case n < 1<<12:
		w.elements = be.AppendUint16(w.elements, 0xe000|uint16(n))
	default:
		w.elements = le.AppendUint32(append(w.elements, 0xf0), uint32(n))
	}
	w.elements = append(w.elements, s...)
	w.trailer(len(w.elements) - start)
}

// trailer ends an element with its size, in groups of seven bits.
func (w *listpackWriter) trailer(size int) {
	shift := 0
	for size>>shift >= 1<<7 {
		shift += 7
	}
	w.elements = append(w.elements, byte(size>>shift))
	for shift -= 7; shift >= 0; shift -= 7 {
		w.elements = append(w.elements, 0x80|byte(size>>shift))
	}
	w.count++
}

// listpack writes the elements of head and then of body, as one string.
func (e *encoder) listpack(head, body *listpackWriter) {
	size := listpackFraming + len(head.elements) + len(body.elements)
	e.length(uint64(size))
	e.buffer = le.AppendUint32(e.buffer, uint32(size))
	e.buffer = le.AppendUint16(e.buffer, uint16(min(head.count+body.count, math.MaxUint16)))
	e.raw(head.elements)
	e.raw(body.elements)
	e.byte(endOfPacked)
}
