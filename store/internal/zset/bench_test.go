package zset

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
)

func BenchmarkLoad(b *testing.B) {
	const members = 2_000_000
	for _, pattern := range []string{"random", "ascending", "equal"} {
		b.Run(pattern, func(b *testing.B) {
			var s *Set
			before := liveBytes()
			for b.Loop() {
				s = filled(members, pattern)
			}
			b.ReportMetric(float64(liveBytes()-before)/members, "heap-B/member")
			b.ReportMetric(float64(s.Size())/members, "size-B/member")
		})
	}
}

func BenchmarkMillion(b *testing.B) {
	const members = 1_000_000
	for _, pattern := range []string{"random", "equal"} {
		s := filled(members, pattern)
		run := func(name string, operation func(member []byte)) {
			b.Run(pattern+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				prefix := append(make([]byte, 0, 32), "player:"...)
				for b.Loop() {
					operation(strconv.AppendInt(prefix, rand.Int64N(members), 10))
				}
			})
		}
		run("score", func(member []byte) { s.view().Score(member) })
		run("rank", func(member []byte) { s.view().Rank(member) })
		run("increment", func(member []byte) {
			score, _ := s.view().Score(member)
			s.Put(member, score+1)
		})
	}
}

func BenchmarkPopLowest(b *testing.B) {
	full := filled(1_000_000, "random")
	s := full.Clone()
	for b.Loop() {
		if s.Len() == 0 {
			b.StopTimer()
			s = full.Clone()
			b.StartTimer()
		}
		s.view().AtRank(0)
		s.RemoveRange(0, 1)
	}
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
