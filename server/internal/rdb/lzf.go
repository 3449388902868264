package rdb

import "errors"

const (
	maxLZFRatio    = 88 // three bytes can repeat 264
	maxLZFDistance = 8192
	maxLZFLiterals = 32
)

var errBadLZF = errors.New("a compressed string is malformed")

// unpackLZF unpacks a string into out, which is empty. If use is set, it gets
// the string in pieces, and out keeps only what later runs can refer to.
func (d *decoder) unpackLZF(h stringHead, out []byte, use func(piece []byte)) []byte {
	end, left, used := d.offset()+h.compressed, h.size, 0
	for d.offset() < end {
		n, distance := d.lzfRun()
		if left -= int64(n); left < 0 || distance > len(out) {
			fail(errBadLZF)
		}
		if distance == 0 {
			out = append(out, d.take(n)...)
		} else {
			out = appendRepeat(out, distance, n)
		}
		if use != nil && len(out) >= chunkSize {
			use(out[used:])
			used = copy(out, out[len(out)-maxLZFDistance:])
			out = out[:used]
		}
	}
	if left != 0 || d.offset() != end {
		fail(errBadLZF)
	}
	if use != nil && len(out) > used {
		use(out[used:])
	}
	return out
}

// lzfRun reads how long a run is, and how far back it starts. At distance zero
// its bytes follow in the input.
func (d *decoder) lzfRun() (n, distance int) {
	control := int(d.byte())
	if control < maxLZFLiterals {
		return control + 1, 0
	}
	if n = control >> 5; n == 7 {
		n += int(d.byte())
	}
	return n + 2, (control&31)<<8 + int(d.byte()) + 1
}

// appendRepeat copies a run that may overlap its own copy, doubling as it goes.
func appendRepeat(out []byte, distance, n int) []byte {
	for from := len(out) - distance; n > 0; {
		step := min(n, len(out)-from)
		out = append(out, out[from:from+step]...)
		n -= step
	}
	return out
}
