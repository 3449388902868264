package dense

import "encoding/binary"

// AppendSized appends s after its length, for [CutSized] to read.
func AppendSized(dst, s []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// CutSized splits off the string that b starts with.
func CutSized(b []byte) (s, rest []byte) {
	length, width := uint64(b[0]), 1
	if length >= 0x80 {
		length, width = binary.Uvarint(b)
	}
	b = b[width:]
	return b[:length:length], b[length:]
}
