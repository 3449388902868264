package bloom

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// The flags of RedisBloom's header.
const (
	redisUnrounded  = 1 // layers are not rounded up to a power of two
	redisHash64     = 4
	redisNonScaling = 8
	redisFlagLimit  = 16
)

const (
	redisHeaderBytes      = 20
	redisLayerHeaderBytes = 53
)

var errOldRedisBloom = errors.New("filters made by RedisBloom's early releases are not supported")

type redisHeader struct {
	Count     int64
	Layers    uint32
	Flags     uint32
	Expansion uint32
}

type redisLayerHeader struct {
	Bytes       uint64
	Bits        uint64
	Count       int64
	ErrorRate   float64
	BitsPerItem float64
	Hashes      uint32
	Capacity    int64
	Log2Bits    uint8 // 0 unless the layer was rounded to a power of two
}

func (f *Filter) appendRedisHeader(b []byte) []byte {
	h := redisHeader{
		Count:     f.count,
		Layers:    uint32(len(f.layers)),
		Flags:     redisUnrounded | redisHash64,
		Expansion: f.redis.expansion,
	}
	if f.expansion == 0 {
		h.Flags |= redisNonScaling
	}
	b = appendFixed(b, h)
	for i, rate := range f.redis.rates {
		l := f.layers[i].header()
		b = appendFixed(b, redisLayerHeader{
			Bytes:       l.Words * wordBytes,
			Bits:        l.Words * wordBits,
			Count:       l.Count,
			ErrorRate:   rate.errorRate,
			BitsPerItem: rate.bitsPerItem,
			Hashes:      l.Hashes,
			Capacity:    l.Capacity,
		})
	}
	return b
}

// decodeRedisHeader reads the header at the start of data, and returns what follows it.
func decodeRedisHeader(data []byte) (o *outline, rest []byte, err error) {
	var h redisHeader
	if _, err := binary.Decode(data, le, &h); err != nil {
		return nil, nil, errTruncated
	}
	expansion := h.Expansion
	switch {
	case h.Flags >= redisFlagLimit:
		return nil, nil, fmt.Errorf("unknown flags %#x", h.Flags)
	case h.Flags&^redisNonScaling != redisUnrounded|redisHash64:
		return nil, nil, errOldRedisBloom
	case h.Flags&redisNonScaling != 0:
		expansion = 0
	case expansion == 0:
		return nil, nil, errors.New("invalid expansion 0")
	}
	if o, err = newOutline(expansion, h.Layers); err != nil {
		return nil, nil, err
	}
	o.filter.redis = &redisState{expansion: h.Expansion}
	rest = data[redisHeaderBytes:]
	for i := range h.Layers {
		if rest, err = o.decodeRedisLayer(rest); err != nil {
			return nil, nil, fmt.Errorf("layer %d: %w", i, err)
		}
	}
	if h.Count != o.count {
		return nil, nil, fmt.Errorf("count %d is not the sum of the layers' counts", h.Count)
	}
	return o, rest, nil
}

func (o *outline) decodeRedisLayer(data []byte) (rest []byte, err error) {
	var h redisLayerHeader
	if _, err := binary.Decode(data, le, &h); err != nil {
		return nil, errTruncated
	}
	rate, words := redisRate{errorRate: h.ErrorRate, bitsPerItem: h.BitsPerItem}, h.Bits/wordBits
	switch {
	case h.Log2Bits != 0:
		return nil, errOldRedisBloom
	case h.Bits%wordBits != 0, h.Bytes != words*wordBytes:
		return nil, fmt.Errorf("invalid size of %d bits in %d bytes", h.Bits, h.Bytes)
	case !validRate(h.ErrorRate):
		return nil, fmt.Errorf("invalid error rate %v", h.ErrorRate)
	case float64(h.Hashes) != rate.hashes():
		return nil, fmt.Errorf("invalid number of hashes %d", h.Hashes)
	}
	o.filter.redis.rates = append(o.filter.redis.rates, rate)
	l := layerHeader{Layout: uint32(stepped), Hashes: h.Hashes, Capacity: h.Capacity, Count: h.Count, Words: words}
	return data[redisLayerHeaderBytes:], o.add(l)
}
