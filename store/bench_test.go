package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/posydb/posy/store"
)

// BenchmarkIntersection uses many pairs of sets, so that they come from beyond
// the nearest caches. Each set has 1,000 members and shares a tenth of them.
func BenchmarkIntersection(b *testing.B) {
	for name, format := range map[string]string{"strings": "user:%d", "integers": "%d"} {
		b.Run(name, func(b *testing.B) {
			s := store.New(store.Options{})
			defer s.Close()
			r := rand.New(rand.NewPCG(1, 1))
			tx := s.NewTx()
			tx.DeclareAll()
			tx.Begin()
			defer tx.End()
			pairs := make([][][]byte, 500)
			for i := range pairs {
				pairs[i] = [][]byte{fmt.Append(nil, "a", i), fmt.Append(nil, "b", i)}
				first, _ := tx.Set(pairs[i][0])
				second, _ := tx.Set(pairs[i][1])
				for first.Len() < 1000 {
					member := fmt.Appendf(nil, format, r.Int64N(1e10))
					if first.Add(member); r.IntN(10) > 0 {
						member = fmt.Appendf(nil, format, r.Int64N(1e10))
					}
					second.Add(member)
				}
			}
			for b.Loop() {
				members, _ := tx.Intersection(pairs[r.IntN(len(pairs))]...)
				for range members {
				}
			}
		})
	}
}
