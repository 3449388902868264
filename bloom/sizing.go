package bloom

import (
	"math"
	"sort"
)

const (
	// maxLayerWords is 1 TiB, or on a 32-bit platform as many bits as an int can count.
	maxLayerWords = min(1<<43, math.MaxInt) / wordBits

	// maxLayerRate keeps a layer sparse enough to tell most new items from old ones.
	maxLayerRate = 0.25

	// deviations is how unlucky a layer's items may be, in standard deviations of its
	// false-positive rate, before it passes its share. It matters only in small layers.
	deviations = 4

	// minBlockedCapacity leaves classic those layers that fit in the nearest cache anyway.
	minBlockedCapacity = 4096

	// blockedAllowance is the most that a blocked layer may take, as a multiple of the bits
	// of the same layer in RedisBloom. It leaves room under 1.15 for the bookkeeping.
	blockedAllowance = 1.149
)

// A shape is the geometry of a layer.
type shape struct {
	layout layout
	hashes int
	words  int
}

func (s shape) size() int64 { return layerOverhead + int64(s.words)*wordBytes }

// share returns the part of a filter's error rate that its index-th layer may use.
//
// The shares of a scaling filter sum to 0.9. They begin by halving, and then fall only as
// 1/index², so that late layers need few more bits per item than early ones. A non-scaling
// filter keeps a like margin, which narrows at high rates, where it costs the most bits.
func share(errorRate float64, scaling bool, index int) float64 {
	switch {
	case !scaling:
		return 0.85 + min(errorRate, maxLayerRate)/2
	case index == 0:
		return 0.55
	}
	return math.Ldexp(0.3, -index) + 0.05/float64(index*(index+1))
}

// planLayer returns the shape of a filter's index-th layer, or false if none is large enough.
// Rates are handled as base-2 logarithms, which cannot underflow.
func planLayer(errorRate float64, scaling bool, index int, capacity int64) (shape, bool) {
	logRate := math.Log2(errorRate)
	target := min(logRate+math.Log2(share(errorRate, scaling, index)), math.Log2(maxLayerRate))
	// False positives do not count towards the capacity, so a full layer has seen more items
	// than that. While it fills, the rate averages less than half its final value.
	items := float64(capacity) * (1 + math.Exp2(target)/2)

	if capacity >= minBlockedCapacity {
		budget := blockedAllowance * redisBloomBits(logRate, scaling, index, capacity)
		blocks, ok := fewest(budget/(blockWords*wordBits), maxLayerWords/blockWords, func(blocks float64) bool {
			return blockedLogRate(items, blocks) <= target
		})
		if ok {
			return shape{layout: blocked, hashes: blockWords, words: blocks * blockWords}, true
		}
	}

	hashes := math.Round(-target)
	// Three bits per position are enough even if no two positions coincide.
	words, ok := fewest(3*items*hashes/wordBits+1, maxLayerWords, func(words float64) bool {
		return classicLogRate(items, hashes, words*wordBits) <= target
	})
	return shape{layout: classic, hashes: int(hashes), words: words}, ok
}

// fewest returns the smallest positive integer, up to both bound and limit, that is enough.
func fewest(bound float64, limit int, enough func(float64) bool) (int, bool) {
	most := int(min(bound, float64(limit)))
	n := 1 + sort.Search(most, func(i int) bool { return enough(float64(i + 1)) })
	return n, n <= most
}

// redisBloomBits returns the bits that RedisBloom gives a layer: the textbook figure, for a
// rate that halves with each layer.
func redisBloomBits(logRate float64, scaling bool, index int, capacity int64) float64 {
	logRate = min(logRate, math.Log2(maxLayerRate))
	if scaling {
		logRate -= float64(index + 1)
	}
	return float64(capacity) * -logRate / math.Ln2
}

// classicLogRate returns log2 of the false-positive rate of an unlucky classic layer.
//
// A layer's rate is exactly fill^hashes, where fill is the share of its bits that are set.
// The textbook formula takes the mean fill, but in a small layer the fill varies widely and
// the power magnifies it.
func classicLogRate(items, hashes, bits float64) float64 {
	throws := items * hashes
	load := -throws * math.Log1p(-1/bits)
	empty := math.Exp(-load)
	fill := 1 - empty
	// The standard deviation of the rate's natural logarithm.
	spread := hashes * math.Sqrt(max(0, empty*(fill-load*empty))/bits) / fill
	// The square covers the mean rate, which rare dense layers dominate if the spread is wide.
	unlucky := hashes*math.Log(fill) + deviations*spread + spread*spread/2
	worst := hashes * math.Log(throws/bits)
	return min(unlucky, worst) / math.Ln2
}

// blockedLogRate returns log2 of the false-positive rate of an unlucky blocked layer.
func blockedLogRate(items, blocks float64) float64 {
	// The exact mean, by inclusion and exclusion over which of a query's bits are clear.
	mean, coefficient, missed := 1.0, 1.0, 1.0
	for n := 1.0; n <= blockWords; n++ {
		coefficient *= -(blockWords - n + 1) / n
		missed *= 1 - 1.0/wordBits // the chance that an item in the block misses n given bits
		mean += coefficient * math.Exp(items*math.Log1p(-(1-missed)/blocks))
	}
	// The alternating sum is rounding noise below this, far under any rate that suits blocks.
	mean = max(mean, 1e-9)
	// At the loads that suit blocks, each adds a deviation of at most about its mean rate.
	return math.Log2(mean * (1 + deviations/math.Sqrt(blocks)))
}
