package cache

import (
	"slices"
	"testing"
)

func TestPrefetchHasNoEffect(t *testing.T) {
	allocations := testing.AllocsPerRun(1, func() {
		var local [1000]uint16
		Prefetch((*int)(nil))
		for n := range len(local) + 1 {
			PrefetchAll(local[:n])
		}
		if slices.Max(local[:]) != 0 {
			t.Error("prefetching changed memory")
		}
	})
	if allocations != 0 {
		t.Errorf("prefetching made %v allocations", allocations)
	}
}
