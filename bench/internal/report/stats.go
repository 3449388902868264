package report

import (
	"math"
	"slices"
	"time"
)

// Summary describes the samples of several rounds.
type Summary struct {
	Median  float64   `json:"median"`
	Min     float64   `json:"min"`
	Max     float64   `json:"max"`
	Samples []float64 `json:"samples"`
}

// Summarize describes the samples. It returns nil if there are none.
func Summarize(samples ...float64) *Summary {
	if len(samples) == 0 {
		return nil
	}
	return &Summary{Median(samples), slices.Min(samples), slices.Max(samples), samples}
}

// Median returns the middle of the samples, or zero if there are none.
func Median(samples []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(samples)), len(samples)
	if n == 0 {
		return 0
	}
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// Latency holds percentiles by nearest rank.
type Latency struct {
	Samples int           `json:"samples"`
	P50     time.Duration `json:"p50_ns"`
	P99     time.Duration `json:"p99_ns"`
	P999    time.Duration `json:"p99.9_ns"`
}

// Percentiles describes the latencies. It returns nil if there are none.
func Percentiles(latencies []time.Duration) *Latency {
	sorted, n := slices.Sorted(slices.Values(latencies)), len(latencies)
	if n == 0 {
		return nil
	}
	at := func(perMille float64) time.Duration { return sorted[int(math.Ceil(float64(n)*perMille/1000))-1] }
	return &Latency{n, at(500), at(990), at(999)}
}
