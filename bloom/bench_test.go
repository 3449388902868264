package bloom

import (
	"encoding/binary"
	"testing"
)

var benchFilters = []struct {
	name    string
	options Options
	items   int
}{
	{"blocked", Options{ErrorRate: 0.001, Capacity: 1_000_000}, 1_000_000},
	{"classic", Options{ErrorRate: 1e-6, Capacity: 1_000_000}, 1_000_000},
	{"grown", Options{}, 100_000},
	{"redisbloom", Options{ErrorRate: 0.001, Capacity: 1_000_000, Scheme: SchemeRedisBloom}, 1_000_000},
	{"uncached", Options{ErrorRate: 0.001, Capacity: 30_000_000}, 30_000_000},
}

// benchItem makes a 16-byte item without formatting or a table, which would cost more than a query.
func benchItem(buf *[16]byte, i int) []byte {
	binary.LittleEndian.PutUint64(buf[:], uint64(i))
	return buf[:]
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		mustNew(b, Options{})
	}
}

func BenchmarkAdd(b *testing.B) {
	for _, c := range benchFilters {
		b.Run(c.name, func(b *testing.B) {
			var buf [16]byte
			f, i := mustNew(b, c.options), 0
			for b.Loop() {
				if i++; i > c.items {
					f, i = mustNew(b, c.options), 1
				}
				if _, err := f.Add(benchItem(&buf, i)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkContains(b *testing.B) {
	for _, c := range benchFilters {
		b.Run(c.name, func(b *testing.B) {
			var buf [16]byte
			f := mustNew(b, c.options)
			for i := range c.items {
				if _, err := f.Add(benchItem(&buf, i)); err != nil {
					b.Fatal(err)
				}
			}
			query := func(first int) func(*testing.B) {
				return func(b *testing.B) {
					for i := 0; b.Loop(); i++ {
						if i == c.items {
							i = 0
						}
						f.Contains(benchItem(&buf, first+i))
					}
				}
			}
			b.Run("present", query(0))
			b.Run("absent", query(c.items))
			b.Run("absent-each", func(b *testing.B) { benchContainsEach(b, f, c.items) })
		})
	}
}

func benchContainsEach(b *testing.B, f *Filter, next int) {
	const n = 100
	var bufs [n][16]byte
	batch, dst := make([][]byte, n), make([]bool, 0, n)
	for b.Loop() {
		for i := range batch {
			batch[i] = benchItem(&bufs[i], next+i)
		}
		next += n
		f.ContainsEach(dst, batch)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/item")
}
