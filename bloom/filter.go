package bloom

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
)

var (
	// ErrFull is returned for a new item when a non-scaling filter has reached its capacity.
	ErrFull = errors.New("bloom: non-scaling filter is full")

	// ErrTooLarge is returned when creating or growing a filter would take it past its
	// maximum size.
	ErrTooLarge = errors.New("bloom: filter would be too large")

	// ErrTooManyLayers is the kind of [ErrTooLarge] that no maximum size cures. A filter has
	// at most 4,096 layers, or about 1,070 in [SchemeRedisBloom].
	ErrTooManyLayers = fmt.Errorf("%w: too many layers", ErrTooLarge)
)

const (
	// maxLayers bounds the cost of a lookup. Only an expansion of 1 can reach it.
	maxLayers = 4096

	// The bytes that a Filter and a layer take apart from their bits, on a 64-bit platform.
	filterOverhead = 80
	layerOverhead  = 64
)

// Filter is a Bloom filter. Make one with [New], or with [Filter.UnmarshalBinary] on a zero
// Filter. Copy it with [Filter.Clone], not by assignment.
type Filter struct {
	layers    []layer // oldest first; only the last takes new items
	seed      uint64
	errorRate float64
	expansion int // 0 if non-scaling
	maxSize   int64
	redis     *redisState // nil in posy's scheme

	// Totals over the layers.
	count int64
	bytes int64
}

// New returns an empty filter. If its first layer would pass the maximum size, New returns
// [ErrTooLarge] without allocating it.
func New(o Options) (*Filter, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	r := o.resolved()
	f := &Filter{seed: r.Seed, errorRate: r.ErrorRate, expansion: r.Expansion, maxSize: r.MaxSize}
	if o.Scheme == SchemeRedisBloom {
		f.redis = &redisState{expansion: uint32(max(o.Expansion, r.Expansion))}
	}
	if err := f.addLayer(r.Capacity); err != nil {
		return nil, err
	}
	return f, nil
}

// Add inserts item and reports whether it was new. If the filter already contains item, or
// item is a false positive, Add returns false and no error, even when the filter is full.
//
// The error is [ErrFull] or [ErrTooLarge], and the filter is then unchanged.
// Add allocates only when it appends a layer, and does not retain item.
func (f *Filter) Add(item []byte) (added bool, err error) {
	if f.redis != nil {
		return f.addWalk(walkOf(item))
	}
	h := f.hash(item)
	last := len(f.layers) - 1
	if last < 0 || f.layers[last].full() {
		if anyContains(f.layers, h) {
			return false, nil
		}
		if err := f.grow(); err != nil {
			return false, err
		}
		last++
	} else if anyContains(f.layers[:last], h) {
		return false, nil
	}
	l := &f.layers[last]
	if !l.set(h) {
		return false, nil
	}
	l.count++
	f.count++
	return true, nil
}

// Contains reports whether item may have been added. It is never false for one that was.
func (f *Filter) Contains(item []byte) bool {
	if f.redis != nil {
		return walkOf(item).inAny(f.layers)
	}
	return anyContains(f.layers, f.hash(item))
}

// ContainsEach appends the answer of [Filter.Contains] for each item to dst, and returns the
// extended slice. It overlaps the items' cache misses, which pays most on a large filter.
func (f *Filter) ContainsEach(dst []bool, items [][]byte) []bool {
	dst = slices.Grow(dst, len(items))
	if f.redis != nil {
		for _, item := range items {
			dst = append(dst, f.Contains(item))
		}
		return dst
	}
	for len(items) > 0 { // slices.Chunk would move the caller's items to the heap
		batch := items[:min(len(items), batchSize)]
		items = items[len(batch):]
		var hashes, found [batchSize]uint64
		for i, item := range batch {
			hashes[i] = f.hash(item)
		}
		for i := range f.layers {
			f.layers[i].testEach(&found, hashes[:len(batch)])
		}
		for _, bit := range found[:len(batch)] {
			dst = append(dst, bit != 0)
		}
	}
	return dst
}

// Len returns the number of times that [Filter.Add] has reported a new item.
func (f *Filter) Len() int64 { return f.count }

// Capacity returns the number of items that the present layers hold when full.
func (f *Filter) Capacity() int64 {
	var total int64
	for i := range f.layers {
		total += f.layers[i].capacity
	}
	return total
}

// Scheme returns the scheme that the filter was made in.
func (f *Filter) Scheme() Scheme {
	if f.redis != nil {
		return SchemeRedisBloom
	}
	return SchemePosy
}

// Layers returns the number of layers.
func (f *Filter) Layers() int { return len(f.layers) }

// Expansion returns the factor by which layers grow, or 0 if the filter is non-scaling.
func (f *Filter) Expansion() int { return f.expansion }

// Size returns the filter's memory in bytes: its bits and their bookkeeping.
// For [SchemeRedisBloom] it counts the bookkeeping as RedisBloom does, which is a little low.
func (f *Filter) Size() int64 {
	if f.redis != nil {
		return redisFilterOverhead + f.bytes
	}
	return filterOverhead + f.bytes
}

// SetMaxSize replaces [Options.MaxSize]; zero or less selects the default.
// A filter that is already larger keeps its layers, and adds no more.
func (f *Filter) SetMaxSize(size int64) {
	if size <= 0 {
		size = defaultMaxSize
	}
	f.maxSize = size
}

// Clone returns a copy that shares no memory with f.
func (f *Filter) Clone() *Filter {
	c := *f
	c.redis = f.redis.clone()
	c.layers = slices.Clone(f.layers)
	for i := range c.layers {
		c.layers[i].bits = *f.layers[i].bits.Clone()
	}
	return &c
}

func (f *Filter) hash(item []byte) uint64 {
	// The multiplier spreads a small seed over all 64 bits.
	return xxhash.Sum64(item) ^ f.seed*mixKey
}

// anyContains asks the newest layer first, since it is the largest.
func anyContains(layers []layer, h uint64) bool {
	for i := len(layers) - 1; i > 0; i-- {
		if layers[i].test(h) != 0 {
			return true
		}
	}
	// Returning the last answer without branching on it spares a misprediction.
	return len(layers) > 0 && layers[0].test(h) != 0
}

func (f *Filter) grow() error {
	if f.expansion == 0 {
		return ErrFull
	}
	previous, expansion := f.layers[len(f.layers)-1].capacity, int64(f.expansion)
	if len(f.layers) == maxLayers {
		return ErrTooManyLayers
	}
	if previous > (math.MaxInt64-f.Capacity())/expansion {
		return ErrTooLarge
	}
	return f.addLayer(previous * expansion)
}

func (f *Filter) addLayer(capacity int64) error {
	if f.redis != nil {
		return f.addRedisLayer(capacity)
	}
	s, ok := planLayer(f.errorRate, f.expansion > 0, len(f.layers), capacity)
	if !ok {
		return ErrTooLarge
	}
	return f.allocate(s, capacity)
}

func (f *Filter) allocate(s shape, capacity int64) error {
	if s.size() > f.maxSize-f.Size() {
		return ErrTooLarge
	}
	f.push(newLayer(s, capacity))
	return nil
}

func (f *Filter) push(l layer) {
	f.layers = append(f.layers, l)
	f.count += l.count
	f.bytes += l.shape().size()
}
