package bloom

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"testing"
	"unsafe"
)

func mustNew(tb testing.TB, o Options) *Filter {
	tb.Helper()
	f, err := New(o)
	if err != nil {
		tb.Fatalf("New(%+v): %v", o, err)
	}
	return f
}

// item returns the i-th test item in buf. Numbered text is common, and hard on a weak hash.
func item(buf []byte, i int) []byte {
	return strconv.AppendInt(append(buf[:0], "user:"...), int64(i), 10)
}

func items(n int) [][]byte {
	all := make([][]byte, n)
	for i := range all {
		all[i] = item(nil, i)
	}
	return all
}

// fill adds items from the 0th until f counts n, and returns how many that took.
func fill(tb testing.TB, f *Filter, n int64) (offered int) {
	tb.Helper()
	buf := make([]byte, 0, 32)
	for ; f.Len() < n; offered++ {
		if _, err := f.Add(item(buf, offered)); err != nil {
			tb.Fatalf("Add after %d items: %v", f.Len(), err)
		}
	}
	return offered
}

func marshal(tb testing.TB, f *Filter) []byte {
	tb.Helper()
	data, err := f.MarshalBinary()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestNoFalseNegatives(t *testing.T) {
	for _, o := range []Options{
		{},
		{Capacity: 1, Seed: 1},
		{Capacity: 5000, Seed: math.MaxUint64},
		{Capacity: 6000, ErrorRate: 0.001, NonScaling: true},
		{Capacity: 200, Expansion: 1},
		{Capacity: 2, Expansion: 32768},
		{Capacity: 3, ErrorRate: 0.999999},
		{Capacity: 3000, ErrorRate: 1e-300},
	} {
		f := mustNew(t, o)
		added := items(fill(t, f, 6000))
		for _, it := range added {
			if !f.Contains(it) {
				t.Fatalf("%+v: lost %s", o, it)
			}
		}
		for _, it := range added[:500] {
			if again, err := f.Add(it); again || err != nil {
				t.Fatalf("%+v: second Add(%s) = %v, %v", o, it, again, err)
			}
		}
	}
}

func TestContainsEachMatchesContains(t *testing.T) {
	f := mustNew(t, Options{Capacity: 5000})
	fill(t, f, 6000)
	if f.layers[0].layout != blocked || f.layers[1].layout != classic {
		t.Fatal("want a layer of each layout")
	}
	mixed := items(12000)
	slices.SortFunc(mixed, bytes.Compare)
	for _, n := range []int{0, 1, batchSize - 1, batchSize, batchSize + 1, len(mixed)} {
		want := []bool{true}
		for _, it := range mixed[:n] {
			want = append(want, f.Contains(it))
		}
		if got := f.ContainsEach([]bool{true}, mixed[:n]); !slices.Equal(got, want) {
			t.Errorf("answers differ for %d items", n)
		}
	}
}

func TestGrowth(t *testing.T) {
	for _, c := range []struct {
		options           Options
		items, capacity   int64
		layers, expansion int
	}{
		{Options{}, 0, 100, 1, 2},
		{Options{}, 100, 100, 1, 2},
		{Options{}, 101, 300, 2, 2},
		{Options{}, 301, 700, 3, 2},
		{Options{Capacity: 3, Expansion: 1}, 10, 12, 4, 1},
		{Options{Capacity: 2, Expansion: 4}, 11, 42, 3, 4},
		{Options{Capacity: 7, Expansion: 4, NonScaling: true}, 7, 7, 1, 0},
	} {
		f := mustNew(t, c.options)
		fill(t, f, c.items)
		if f.Capacity() != c.capacity || f.Layers() != c.layers || f.Expansion() != c.expansion {
			t.Errorf("%+v: capacity %d, %d layers, expansion %d", c, f.Capacity(), f.Layers(), f.Expansion())
		}
	}
}

func TestRefusedAddChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		options Options
		items   int64
		want    error
	}{
		"non-scaling":    {Options{ErrorRate: 1e-9, NonScaling: true}, 100, ErrFull},
		"maximum size":   {Options{ErrorRate: 1e-9, MaxSize: 1000}, 100, ErrTooLarge},
		"huge expansion": {Options{ErrorRate: 1e-9, Expansion: maxExpansion}, 100, ErrTooLarge},
		"layer limit":    {Options{ErrorRate: 1e-9, Capacity: 1, Expansion: 1}, maxLayers, ErrTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			f := mustNew(t, c.options)
			fill(t, f, c.items)
			before, size := marshal(t, f), f.Size()
			if added, err := f.Add([]byte("new")); added || !errors.Is(err, c.want) {
				t.Errorf("new item: Add = %v, %v; want %v", added, err, c.want)
			}
			if added, err := f.Add(item(nil, 0)); added || err != nil {
				t.Errorf("old item: Add = %v, %v", added, err)
			}
			if !bytes.Equal(marshal(t, f), before) || f.Size() != size || f.Len() != c.items {
				t.Error("the filter changed")
			}
		})
	}
}

func TestCapacityCannotOverflow(t *testing.T) {
	for _, capacity := range []int64{math.MaxInt64 / 3, math.MaxInt64/2 + 1, math.MaxInt64} {
		f := &Filter{errorRate: 0.01, expansion: 2, maxSize: math.MaxInt64}
		l := newLayer(shape{layout: classic, hashes: 1, words: 1}, capacity)
		l.count = capacity
		f.push(l)
		if _, err := f.Add(nil); !errors.Is(err, ErrTooLarge) {
			t.Errorf("growing from capacity %d: %v", capacity, err)
		}
	}
}

func TestMaxSizeIsExact(t *testing.T) {
	grown := mustNew(t, Options{})
	first := grown.Size()
	fill(t, grown, 101)
	if _, err := New(Options{MaxSize: first - 1}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("New a byte short: %v", err)
	}
	for limit, want := range map[int64]error{1: ErrTooLarge, grown.Size() - 1: ErrTooLarge, grown.Size(): nil, 0: nil} {
		f := mustNew(t, Options{MaxSize: first})
		fill(t, f, 100)
		f.SetMaxSize(limit)
		if _, err := f.Add([]byte("new")); !errors.Is(err, want) {
			t.Errorf("limit %d: Add: %v, want %v", limit, err, want)
		}
	}
}

func TestNewRefuses(t *testing.T) {
	for _, o := range []Options{
		{ErrorRate: 1}, {ErrorRate: -0.1}, {ErrorRate: math.NaN()}, {ErrorRate: math.Inf(1)},
		{Capacity: -1}, {Expansion: -1}, {MaxSize: -1},
	} {
		if _, err := New(o); err == nil || errors.Is(err, ErrTooLarge) {
			t.Errorf("New(%+v): %v, want an error about the option", o, err)
		}
	}
	for _, o := range []Options{
		{Capacity: 1 << 32},
		{Capacity: 1 << 30, ErrorRate: 1e-300},
		{Capacity: math.MaxInt64, MaxSize: math.MaxInt64},
		{Capacity: math.MaxInt64, MaxSize: math.MaxInt64, ErrorRate: 0.999999},
		{Capacity: math.MaxInt64, MaxSize: math.MaxInt64, ErrorRate: math.SmallestNonzeroFloat64},
	} {
		if _, err := New(o); !errors.Is(err, ErrTooLarge) {
			t.Errorf("New(%+v): %v, want ErrTooLarge", o, err)
		}
	}
}

func TestZeroFilter(t *testing.T) {
	var f Filter
	if _, err := f.Add(nil); !errors.Is(err, ErrFull) || f.Contains(nil) {
		t.Errorf("Add: %v; Contains: %v", err, f.Contains(nil))
	}
	if _, err := f.MarshalBinary(); err == nil {
		t.Error("MarshalBinary succeeded")
	}
}

func TestCloneIsIndependent(t *testing.T) {
	f := mustNew(t, Options{Seed: 7})
	fill(t, f, 150)
	before, clone := marshal(t, f), f.Clone()
	if !bytes.Equal(marshal(t, clone), before) {
		t.Error("the clone differs")
	}
	fill(t, clone, 1000)
	if !bytes.Equal(marshal(t, f), before) {
		t.Error("adding to the clone changed the original")
	}
}

func TestOverheadsCoverTheStructs(t *testing.T) {
	if f, l := unsafe.Sizeof(Filter{}), unsafe.Sizeof(layer{}); f > filterOverhead || l > layerOverhead {
		t.Errorf("a Filter takes %d bytes and a layer %d", f, l)
	}
}

func TestNoAllocations(t *testing.T) {
	for _, rate := range []float64{0.001, 1e-6} {
		f := mustNew(t, Options{ErrorRate: rate, Capacity: 10000})
		batch, dst, next := items(100), make([]bool, 0, 100), 0
		allocs := testing.AllocsPerRun(100, func() {
			var buf [32]byte
			next++
			if added, _ := f.Add(item(buf[:], next)); !added || !f.Contains(item(buf[:], next)) {
				t.Error("item not added")
			}
			f.ContainsEach(dst, batch)
		})
		if allocs != 0 {
			t.Errorf("rate %v: %v allocations", rate, allocs)
		}
	}
}
