package bloom

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
)

// A recording is a filter that RedisBloom built from numbered items, and its answers.
type recording struct {
	ItemCount  int   `json:"item_count"`
	Duplicates []int `json:"adds_answering_0"`
	Info       []any `json:"info"`
	Chunks     []struct {
		Iterator int64  `json:"iterator"`
		Data     []byte `json:"chunk_base64"`
	} `json:"scandump"`
	ProbeCount     int   `json:"probe_count"`
	FalsePositives []int `json:"probes_answering_1"`
}

func readRecording(tb testing.TB, name string) (r recording) {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func (r recording) load(t *testing.T) *Filter {
	t.Helper()
	f, err := FromHeader(r.Chunks[0].Data, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range r.Chunks[1:] {
		if c.Iterator == 0 {
			break
		}
		if err := f.LoadChunk(c.Iterator-int64(len(c.Data))-1, c.Data); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

// check compares f's answers and chunks with the recorded ones.
func (r recording) check(t *testing.T, f *Filter) {
	t.Helper()
	if slices.Contains(f.ContainsEach(nil, numbered("item:", r.ItemCount)), false) {
		t.Error("an item is missing")
	}
	var positives []int
	for i, probe := range numbered("other:", r.ProbeCount) {
		if f.Contains(probe) {
			positives = append(positives, i)
		}
	}
	if !slices.Equal(positives, r.FalsePositives) {
		t.Errorf("false positives %v, want %v", positives, r.FalsePositives)
	}
	if !bytes.Equal(f.Header(), r.Chunks[0].Data) {
		t.Errorf("header %x, want %x", f.Header(), r.Chunks[0].Data)
	}
	for i, c := range r.Chunks[1:] {
		if !bytes.Equal(f.AppendChunk(nil, r.Chunks[i].Iterator-1, 1<<24), c.Data) {
			t.Errorf("chunk %d differs", i+1)
		}
	}
}

func numbered(prefix string, n int) [][]byte {
	all := make([][]byte, n)
	for i := range all {
		all[i] = []byte(prefix + strconv.Itoa(i))
	}
	return all
}

// addAll returns the indexes of the items that f did not take as new.
func addAll(t *testing.T, f *Filter, all [][]byte) (duplicates []int) {
	t.Helper()
	for i, it := range all {
		added, err := f.Add(it)
		if err != nil {
			t.Fatal(err)
		}
		if !added {
			duplicates = append(duplicates, i)
		}
	}
	return duplicates
}

func TestRedisBloomRecordings(t *testing.T) {
	for name, o := range map[string]Options{
		"bloom-default":    {Seed: 7},
		"bloom-nonscaling": {Capacity: 1000, Expansion: 2, NonScaling: true},
		"bloom-scaled":     {},
	} {
		t.Run(name, func(t *testing.T) {
			r := readRecording(t, name)
			o.Scheme = SchemeRedisBloom
			built, unmarshaled := mustNew(t, o), new(Filter)
			if got := addAll(t, built, numbered("item:", r.ItemCount)); !slices.Equal(got, r.Duplicates) {
				t.Errorf("duplicates %v, want %v", got, r.Duplicates)
			}
			if err := unmarshaled.UnmarshalBinary(marshal(t, built)); err != nil {
				t.Fatal(err)
			}
			for _, f := range []*Filter{built, built.Clone(), unmarshaled, r.load(t)} {
				r.check(t, f)
				for i, got := range []int64{f.Capacity(), f.Size(), int64(f.Layers()), f.Len()} {
					if r.Info[2*i+1] != float64(got) {
						t.Errorf("%v is %d, want %v", r.Info[2*i], got, r.Info[2*i+1])
					}
				}
			}
		})
	}
}

// The scaled recording is the default one with 900 more items.
func TestLoadedFilterGrowsAsRedisBloomDoes(t *testing.T) {
	small, large := readRecording(t, "bloom-default"), readRecording(t, "bloom-scaled")
	original := small.load(t)
	grown := original.Clone()
	addAll(t, grown, numbered("item:", large.ItemCount))
	large.check(t, grown)
	small.check(t, original)
}

func TestRedisBloomHashes(t *testing.T) {
	for it, want := range map[string]walk{
		"":                    {0x1ab11ea5a7b2c56e, 0xbbddcb5ab56dd547},
		"a":                   {0x4292cee227b9150a, 0x7e9b527031f50c11},
		"12345678":            {0x700bea34339441c4, 0x94ccce0994c5c064},
		"hello, bloom filter": {0x0624ba3e169bdd4b, 0x0668b7bc5fa69547},
	} {
		if got := walkOf([]byte(it)); got != want {
			t.Errorf("%q: %x, want %x", it, got, want)
		}
	}
}

func TestRedisBloomSizing(t *testing.T) {
	for _, c := range []struct {
		o      Options
		hashes int
		size   int64
	}{
		{Options{NonScaling: true}, 7, 216},
		{Options{ErrorRate: 0.001, Capacity: 1e6}, 11, 1977632},
		{Options{ErrorRate: 0.001, Capacity: 1e6, NonScaling: true}, 10, 1797296},
		{Options{ErrorRate: 0.25, NonScaling: true}, 3, 136},
		{Options{ErrorRate: 0.9, NonScaling: true}, 3, 136},
	} {
		c.o.Scheme = SchemeRedisBloom
		if f := mustNew(t, c.o); f.layers[0].hashes != c.hashes || f.Size() != c.size {
			t.Errorf("%+v: %d hashes in %d bytes", c, f.layers[0].hashes, f.Size())
		}
	}
}

func TestLogarithmIsCorrectlyRounded(t *testing.T) {
	for x, want := range map[float64]float64{
		0.25:      -1.3862943611198906,
		0.01:      -4.605170185988091,
		0.0003125: -8.070906088787817,
		1e-09:     -20.72326583694641,
		1e-310:    -713.8013788281542,
		5e-324:    -744.4400719213812,
	} {
		if got := ln(x); got != want {
			t.Errorf("ln(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestRedisBloomRefusesItems(t *testing.T) {
	for want, o := range map[error]Options{
		ErrFull:          {Capacity: 3, NonScaling: true},
		ErrTooLarge:      {Capacity: 3, MaxSize: 150},
		ErrTooManyLayers: {Capacity: 1, Expansion: 1, ErrorRate: 8 * math.SmallestNonzeroFloat64},
	} {
		o.Scheme = SchemeRedisBloom
		f := mustNew(t, o)
		next := item(nil, fill(t, f, 3))
		before := marshal(t, f)
		if added, err := f.Add(next); added || !errors.Is(err, want) {
			t.Errorf("%+v: %v, %v, want %v", o, added, err, want)
		}
		if added, err := f.Add(item(nil, 0)); added || err != nil {
			t.Errorf("%+v: an old item gives %v, %v", o, added, err)
		}
		if !bytes.Equal(marshal(t, f), before) {
			t.Errorf("%+v: the filter changed", o)
		}
	}
}
