package main

import "testing"

const megabyte = 1 << 20

func TestGCPercentFallsAsTheHeapGrows(t *testing.T) {
	for live, want := range map[int64]int{0: 400, 7 * megabyte: 400, 20 * megabyte: 100, 64 * megabyte: 25, 1 << 40: 25} {
		if got := (memorySample{live: live}).gcPercent(); got != want {
			t.Errorf("with %d bytes live: %d, want %d", live, got, want)
		}
	}
}

func TestMemoryIsReleasedOnceItSettles(t *testing.T) {
	sample := func(data, held, allocated int64) memorySample {
		return memorySample{data: data * megabyte, held: held * megabyte, allocated: allocated * megabyte}
	}
	for name, c := range map[string]struct {
		previous, current memorySample
		want              bool
	}{
		"after loading":    {sample(100, 140, 300), sample(100, 140, 300), true},
		"after a deletion": {sample(0, 110, 300), sample(0, 110, 300), true},
		"while loading":    {sample(90, 120, 270), sample(100, 140, 300), false},
		"while expiring":   {sample(100, 110, 300), sample(50, 110, 300), false},
		"nothing to gain":  {sample(100, 111, 300), sample(100, 111, 300), false},
	} {
		if got := c.current.worthReleasing(c.previous, 10*megabyte); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
