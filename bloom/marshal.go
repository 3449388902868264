package bloom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// The binary format is described in docs/bloom.md.
const (
	magic         = "PBLM"
	formatVersion = 1

	// The stored numbers of the schemes, which name a hash, positions and a growth rule.
	schemeXXH64  = 1
	schemeMurmur = 2

	preambleBytes    = 8
	headerBytes      = 32 // with the preamble
	layerHeaderBytes = 32
	checksumBytes    = 8
)

var le = binary.LittleEndian

var (
	errTruncated = errors.New("data is truncated")
	errTrailing  = errors.New("data continues after the last layer")
)

type header struct {
	Seed      uint64
	ErrorRate float64
	Expansion uint32
	Layers    uint32
}

type layerHeader struct {
	Layout   uint32
	Hashes   uint32
	Capacity int64
	Count    int64
	Words    uint64
}

// MarshalBinary returns the filter in a versioned, checksummed form that is the same on
// every platform. The maximum size is not part of it.
func (f *Filter) MarshalBinary() ([]byte, error) { return f.AppendBinary(nil) }

// AppendBinary appends the result of [Filter.MarshalBinary] to b.
func (f *Filter) AppendBinary(b []byte) ([]byte, error) {
	if len(f.layers) == 0 {
		return b, errors.New("bloom: cannot marshal a zero Filter")
	}
	start := len(b)
	b = slices.Grow(b, int(f.Size())) // the headers are smaller than the overheads
	if f.redis != nil {
		b = f.appendRedisHeader(appendPreamble(b, schemeMurmur))
	} else {
		b = f.appendPosyHeader(b)
	}
	for i := range f.layers {
		if f.redis == nil {
			b = appendFixed(b, f.layers[i].header())
		}
		b = appendFixed(b, f.layers[i].bits.Words())
	}
	return le.AppendUint64(b, xxhash.Sum64(b[start:])), nil
}

func appendPreamble(b []byte, scheme uint16) []byte {
	return le.AppendUint16(le.AppendUint16(append(b, magic...), formatVersion), scheme)
}

func (f *Filter) appendPosyHeader(b []byte) []byte {
	return appendFixed(appendPreamble(b, schemeXXH64), header{
		Seed:      f.seed,
		ErrorRate: f.errorRate,
		Expansion: uint32(f.expansion),
		Layers:    uint32(len(f.layers)),
	})
}

func (l *layer) header() layerHeader {
	return layerHeader{
		Layout:   uint32(l.layout),
		Hashes:   uint32(l.hashes),
		Capacity: l.capacity,
		Count:    l.count,
		Words:    uint64(len(l.bits.Words())),
	}
}

func appendFixed(b []byte, value any) []byte {
	b, _ = binary.Append(b, le, value) // fails only for a type of no fixed size
	return b
}

// UnmarshalBinary replaces f with the filter in data, or leaves it unchanged on an error.
// It takes memory in proportion to len(data), and does not retain data.
//
// f keeps its maximum size, which limits further growth only. A zero Filter gets the default.
func (f *Filter) UnmarshalBinary(data []byte) error {
	loaded, err := decodeFilter(data)
	if err != nil {
		return fmt.Errorf("bloom: cannot unmarshal filter: %w", err)
	}
	loaded.SetMaxSize(f.maxSize)
	*f = *loaded
	return nil
}

func decodeFilter(data []byte) (*Filter, error) {
	if len(data) < headerBytes+checksumBytes {
		return nil, errTruncated
	}
	body, checksum := data[:len(data)-checksumBytes], data[len(data)-checksumBytes:]
	scheme, err := decodePreamble(body)
	if err != nil {
		return nil, err
	}
	if le.Uint64(checksum) != xxhash.Sum64(body) {
		return nil, errors.New("checksum does not match")
	}
	if scheme == schemeMurmur {
		return decodeRedisFilter(body[preambleBytes:])
	}
	return decodePosyFilter(body)
}

func decodePreamble(data []byte) (scheme uint16, err error) {
	if len(data) < preambleBytes {
		return 0, errTruncated
	}
	if string(data[:len(magic)]) != magic {
		return 0, errors.New("data is not a filter")
	}
	if version := le.Uint16(data[4:]); version != formatVersion {
		return 0, fmt.Errorf("unknown format version %d", version)
	}
	return le.Uint16(data[6:]), nil
}

func decodeRedisFilter(data []byte) (*Filter, error) {
	o, bits, err := decodeRedisHeader(data)
	switch {
	case err != nil:
		return nil, err
	case int64(len(bits)) < o.bitBytes:
		return nil, errTruncated
	case int64(len(bits)) > o.bitBytes:
		return nil, errTrailing
	}
	f := o.build()
	for i := range f.layers {
		bits = f.layers[i].fill(bits)
	}
	return f, nil
}

func decodePosyFilter(data []byte) (*Filter, error) {
	o, layers, rest, err := decodePosyHeader(data)
	if err != nil {
		return nil, err
	}
	for i := range layers {
		if rest, err = o.decodePosyLayer(rest); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i, err)
		}
		size := o.layers[i].Words * wordBytes
		if size > uint64(len(rest)) {
			return nil, fmt.Errorf("layer %d: %w", i, errTruncated)
		}
		rest = rest[size:]
	}
	if len(rest) > 0 {
		return nil, errTrailing
	}
	f := o.build()
	rest = data[headerBytes:]
	for i := range f.layers {
		rest = f.layers[i].fill(rest[layerHeaderBytes:])
	}
	return f, nil
}

// fill takes the layer's bits from the start of data, and returns what follows them.
func (l *layer) fill(data []byte) (rest []byte) {
	words := l.bits.Words()
	overwrite(words, 0, data[:len(words)*wordBytes])
	return data[len(words)*wordBytes:]
}

// decodePosyHeader reads the preamble and header at the start of data, up to the first layer.
func decodePosyHeader(data []byte) (o *outline, layers uint32, rest []byte, err error) {
	scheme, err := decodePreamble(data)
	if err != nil {
		return nil, 0, nil, err
	}
	var h header
	switch _, err := binary.Decode(data[preambleBytes:], le, &h); {
	case scheme != schemeXXH64:
		return nil, 0, nil, fmt.Errorf("unknown hash scheme %d", scheme)
	case err != nil:
		return nil, 0, nil, errTruncated
	case !validRate(h.ErrorRate):
		return nil, 0, nil, fmt.Errorf("invalid error rate %v", h.ErrorRate)
	}
	if o, err = newOutline(h.Expansion, h.Layers); err != nil {
		return nil, 0, nil, err
	}
	o.filter.seed, o.filter.errorRate = h.Seed, h.ErrorRate
	return o, h.Layers, data[headerBytes:], nil
}

// decodePosyLayer adds the layer whose header starts data, and returns what follows that.
func (o *outline) decodePosyLayer(data []byte) (rest []byte, err error) {
	var h layerHeader
	if _, err := binary.Decode(data, le, &h); err != nil {
		return nil, errTruncated
	}
	if h.Layout != uint32(classic) && h.Layout != uint32(blocked) {
		return nil, fmt.Errorf("unknown layout %d", h.Layout)
	}
	return data[layerHeaderBytes:], o.add(h)
}
