package expire

import (
	"math/rand/v2"
	"testing"
)

const benchIDs = 1 << 20

// spread returns a wheel at epoch whose ids fall due over the next hour.
func spread(b *testing.B) (*Wheel, *rand.Rand) {
	w, rng := crowded(b, 0, 0), rand.New(rand.NewPCG(1, 2))
	for id := range benchIDs {
		w.Schedule(id, epoch+1+rng.Int64N(hour))
	}
	return w, rng
}

// hotAndCold runs f on ids that fit in the processor's cache, then on all ids.
// f is given a mask that selects them.
func hotAndCold(b *testing.B, f func(b *testing.B, mask int)) {
	b.Run("hot", func(b *testing.B) { f(b, 1<<10-1) })
	b.Run("cold", func(b *testing.B) { f(b, benchIDs-1) })
}

func BenchmarkDeadline(b *testing.B) {
	hotAndCold(b, func(b *testing.B, mask int) {
		w, rng := spread(b)
		for b.Loop() {
			w.Deadline(rng.Int() & mask)
		}
	})
}

func BenchmarkPostpone(b *testing.B) {
	hotAndCold(b, func(b *testing.B, mask int) {
		w, rng := spread(b)
		for deadline := int64(epoch + hour); b.Loop(); deadline++ {
			w.Schedule(rng.Int()&mask, deadline)
		}
	})
}

func BenchmarkCancelAndSchedule(b *testing.B) {
	w, rng := spread(b)
	for b.Loop() {
		id := rng.IntN(benchIDs)
		w.Cancel(id)
		w.Schedule(id, epoch+1+rng.Int64N(hour))
	}
}

// BenchmarkLifetime covers scheduling an id, all its cascades, and firing it.
func BenchmarkLifetime(b *testing.B) {
	size := 0
	for b.Loop() {
		w, _ := spread(b)
		size = w.Size()
		for now, ok := w.Next(); ok; now, ok = w.Next() {
			w.Advance(now, 1000, func(int) {})
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/benchIDs, "ns/id")
	b.ReportMetric(float64(size)/benchIDs, "B/id")
}
