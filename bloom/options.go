package bloom

import (
	"cmp"
	"fmt"
)

const (
	defaultErrorRate       = 0.01
	defaultCapacity        = 100
	defaultExpansion       = 2
	defaultMaxSize   int64 = 4 << 30

	// maxExpansion fits an int on every platform, so a stored filter loads anywhere.
	maxExpansion = 1<<31 - 1
)

// Options configures a [Filter]. The zero value of each field selects its default.
type Options struct {
	// ErrorRate is the highest acceptable share of false positives, between 0 and 1.
	// The default is 0.01.
	ErrorRate float64

	// Capacity is the number of items that the first layer holds. The default is 100.
	Capacity int64

	// Expansion is each layer's capacity as a multiple of the one before. The default is 2.
	Expansion int

	// NonScaling keeps the filter to one layer, which then needs fewer bits.
	// It overrides Expansion.
	NonScaling bool

	// Seed varies the positions of items, and with them which items are false positives.
	// [SchemeRedisBloom] has no seed, and ignores it.
	Seed uint64

	// Scheme is how the filter hashes and grows. The default is [SchemePosy].
	Scheme Scheme

	// MaxSize limits [Filter.Size], at creation and while growing. The default is 4 GiB.
	MaxSize int64
}

// resolved returns o with its defaults filled in, and an Expansion of 0 if it does not scale.
func (o Options) resolved() Options {
	o.ErrorRate = cmp.Or(o.ErrorRate, defaultErrorRate)
	o.Capacity = cmp.Or(o.Capacity, defaultCapacity)
	o.Expansion = cmp.Or(o.Expansion, defaultExpansion)
	o.MaxSize = cmp.Or(o.MaxSize, defaultMaxSize)
	if o.NonScaling {
		o.Expansion = 0
	}
	return o
}

func (o Options) validate() error {
	switch {
	case o.ErrorRate != 0 && !validRate(o.ErrorRate):
		return fmt.Errorf("bloom: error rate %v is not between 0 and 1", o.ErrorRate)
	case o.Capacity < 0:
		return fmt.Errorf("bloom: capacity %d is negative", o.Capacity)
	case o.Expansion < 0 || o.Expansion > maxExpansion:
		return fmt.Errorf("bloom: expansion %d is not between 0 and %d", o.Expansion, maxExpansion)
	case o.Scheme > SchemeRedisBloom:
		return fmt.Errorf("bloom: unknown scheme %d", o.Scheme)
	case o.MaxSize < 0:
		return fmt.Errorf("bloom: maximum size %d is negative", o.MaxSize)
	}
	return nil
}

// validRate is false for NaN too.
func validRate(rate float64) bool { return rate > 0 && rate < 1 }
