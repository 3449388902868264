package inprocess

import (
	"fmt"
	"testing"

	other "github.com/bits-and-blooms/bloom/v3"

	"github.com/posydb/posy/bench/internal/workload"
	"github.com/posydb/posy/bloom"
)

// filter is either library's. Both pay for one indirect call.
type filter struct {
	add      func(item []byte)
	contains func(item []byte) bool
	bits     float64
}

func newPosy(b *testing.B, capacity int, rate float64) filter {
	f, err := bloom.New(bloom.Options{Capacity: int64(capacity), ErrorRate: rate, NonScaling: true})
	if err != nil {
		b.Fatal(err)
	}
	return filter{func(item []byte) { _, _ = f.Add(item) }, f.Contains, float64(f.Size() * 8)}
}

func newOther(_ *testing.B, capacity int, rate float64) filter {
	f := other.NewWithEstimates(uint(capacity), rate)
	return filter{func(item []byte) { f.Add(item) }, f.Test, float64(f.Cap())}
}

// digests is a run of 32-byte items in one block of memory.
type digests []byte

func (d digests) len() int        { return len(d) / 32 }
func (d digests) at(i int) []byte { return d[32*i : 32*i+32] }

// BenchmarkBloom gives bits-and-blooms the error rate that posy's filter was measured
// to have, and reports both measured rates. Half of the lookups find their item.
func BenchmarkBloom(b *testing.B) {
	n, data := items(1_000_000), workload.NewData("", 1, 1)
	var present, absent, mixed digests
	for i := range n {
		present = append(present, data.Digest(i)...)
	}
	for i := range 4 * n {
		absent = append(absent, data.Digest(n+i)...)
	}
	for _, i := range data.Perm(2 * n) {
		mixed = append(mixed, data.Digest(i)...)
	}
	libraries := []struct {
		name string
		make func(*testing.B, int, float64) filter
	}{{"posy", newPosy}, {"bits-and-blooms", newOther}}
	for _, nominal := range []float64{0.01, 0.001} {
		rate := nominal
		for _, library := range libraries {
			fresh := func(b *testing.B) filter { return library.make(b, n, rate) }
			full := fresh(b)
			for i := range n {
				full.add(present.at(i))
			}
			if found := share(full, present); found != 1 {
				b.Fatalf("%s finds %g of its items", library.name, found)
			}
			measured := share(full, absent)
			b.Run(fmt.Sprintf("rate=%g/%s/add", nominal, library.name), func(b *testing.B) { timeAdd(b, fresh, present) })
			b.Run(fmt.Sprintf("rate=%g/%s/contains", nominal, library.name), func(b *testing.B) {
				timeContains(b, full, mixed)
				b.ReportMetric(measured*1e6, "false/million")
				b.ReportMetric(full.bits/float64(n), "bits/item")
			})
			rate = measured
		}
	}
}

func share(f filter, items digests) float64 {
	found := 0
	for i := range items.len() {
		if f.contains(items.at(i)) {
			found++
		}
	}
	return float64(found) / float64(items.len())
}

// timeAdd fills one fresh filter after another, each to its capacity.
func timeAdd(b *testing.B, fresh func(*testing.B) filter, items digests) {
	f := fresh(b)
	for i := 0; b.Loop(); i++ {
		if i == items.len() {
			b.StopTimer()
			f, i = fresh(b), 0
			b.StartTimer()
		}
		f.add(items.at(i))
	}
}

func timeContains(b *testing.B, f filter, items digests) {
	for i := 0; b.Loop(); i++ {
		if i == items.len() {
			i = 0
		}
		f.contains(items.at(i))
	}
}
