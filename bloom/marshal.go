package bloom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// The binary format is described in docs/bloom.md.
const (
	magic         = "PBLM"
	formatVersion = 1

	// schemeXXH64 names the hash, the positions and the growth rule of this package.
	schemeXXH64 = 1

	// maxHashes is above what the smallest float64 rate needs in the last possible layer.
	maxHashes = 1200

	headerBytes      = 32
	layerHeaderBytes = 32
	checksumBytes    = 8
)

var le = binary.LittleEndian

type header struct {
	Magic     [len(magic)]byte
	Version   uint16
	Scheme    uint16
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
	b, err := binary.Append(b, le, header{
		Magic:     [len(magic)]byte([]byte(magic)),
		Version:   formatVersion,
		Scheme:    schemeXXH64,
		Seed:      f.seed,
		ErrorRate: f.errorRate,
		Expansion: uint32(f.expansion),
		Layers:    uint32(len(f.layers)),
	})
	if err != nil {
		return nil, err
	}
	for i := range f.layers {
		if b, err = f.layers[i].appendBinary(b); err != nil {
			return nil, err
		}
	}
	return le.AppendUint64(b, xxhash.Sum64(b[start:])), nil
}

func (l *layer) appendBinary(b []byte) ([]byte, error) {
	words := l.bits.Words()
	b, err := binary.Append(b, le, layerHeader{
		Layout:   uint32(l.layout),
		Hashes:   uint32(l.hashes),
		Capacity: l.capacity,
		Count:    l.count,
		Words:    uint64(len(words)),
	})
	if err != nil {
		return nil, err
	}
	return binary.Append(b, le, words)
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

var errTruncated = errors.New("data is truncated")

func decodeFilter(data []byte) (*Filter, error) {
	if len(data) < headerBytes+checksumBytes {
		return nil, errTruncated
	}
	body, checksum := data[:len(data)-checksumBytes], data[len(data)-checksumBytes:]
	var h header
	if _, err := binary.Decode(body, le, &h); err != nil {
		return nil, err
	}
	switch {
	case string(h.Magic[:]) != magic:
		return nil, errors.New("data is not a filter")
	case h.Version != formatVersion:
		return nil, fmt.Errorf("unknown format version %d", h.Version)
	case le.Uint64(checksum) != xxhash.Sum64(body):
		return nil, errors.New("checksum does not match")
	case h.Scheme != schemeXXH64:
		return nil, fmt.Errorf("unknown hash scheme %d", h.Scheme)
	case !validRate(h.ErrorRate):
		return nil, fmt.Errorf("invalid error rate %v", h.ErrorRate)
	case h.Expansion > maxExpansion:
		return nil, fmt.Errorf("invalid expansion %d", h.Expansion)
	case h.Layers == 0, h.Layers > maxLayers, h.Layers > 1 && h.Expansion == 0:
		return nil, fmt.Errorf("invalid number of layers %d", h.Layers)
	}

	f := &Filter{seed: h.Seed, errorRate: h.ErrorRate, expansion: int(h.Expansion)}
	rest := body[headerBytes:]
	for i := range h.Layers {
		var err error
		if rest, err = f.decodeLayer(rest); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i, err)
		}
	}
	if len(rest) > 0 {
		return nil, errors.New("data continues after the last layer")
	}
	return f, nil
}

// decodeLayer adds the layer at the start of data to f, and returns what follows it.
func (f *Filter) decodeLayer(data []byte) (rest []byte, err error) {
	var h layerHeader
	if _, err := binary.Decode(data, le, &h); err != nil {
		return nil, errTruncated
	}
	data = data[layerHeaderBytes:]
	switch {
	case h.Words > uint64(len(data)/wordBytes):
		return nil, errTruncated
	case h.Layout != uint32(classic) && h.Layout != uint32(blocked):
		return nil, fmt.Errorf("unknown layout %d", h.Layout)
	case h.Words == 0, h.Words > maxLayerWords, h.Layout == uint32(blocked) && h.Words%blockWords != 0:
		return nil, fmt.Errorf("invalid number of words %d", h.Words)
	case h.Hashes == 0, h.Hashes > maxHashes, h.Layout == uint32(blocked) && h.Hashes != blockWords:
		return nil, fmt.Errorf("invalid number of hashes %d", h.Hashes)
	case h.Capacity <= 0, h.Capacity > math.MaxInt64-f.capacity:
		return nil, fmt.Errorf("invalid capacity %d", h.Capacity)
	case h.Count < 0, h.Count > h.Capacity:
		return nil, fmt.Errorf("invalid count %d", h.Count)
	}
	l := newLayer(shape{layout: layout(h.Layout), hashes: int(h.Hashes), words: int(h.Words)}, h.Capacity)
	l.count = h.Count
	n, err := binary.Decode(data, le, l.bits.Words())
	if err != nil {
		return nil, err
	}
	f.push(l)
	return data[n:], nil
}
