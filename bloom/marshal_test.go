package bloom

import (
	"bytes"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
)

// sealed returns body with a checksum, so that a damaged filter reaches the other checks.
func sealed(body []byte) []byte {
	return le.AppendUint64(slices.Clone(body), xxhash.Sum64(body))
}

func unsealed(data []byte) []byte { return slices.Clone(data[:len(data)-checksumBytes]) }

// goldenFilter has a blocked layer and a classic one.
func goldenFilter(tb testing.TB) (f *Filter, offered int) {
	f = mustNew(tb, Options{Capacity: 4096, Expansion: 1, Seed: 42})
	return f, fill(tb, f, 5000)
}

// TestGolden guards stored filters. The file is never recorded again: a change of hashing
// needs a new scheme, and a file of its own.
func TestGolden(t *testing.T) {
	golden, err := os.ReadFile("testdata/v1.bin")
	if err != nil {
		t.Fatal(err)
	}
	var loaded Filter
	if err := loaded.UnmarshalBinary(golden); err != nil {
		t.Fatal(err)
	}
	if loaded.layers[0].layout != blocked || loaded.layers[1].layout != classic {
		t.Error("want a layer of each layout")
	}
	built, offered := goldenFilter(t)
	if slices.Contains(loaded.ContainsEach(nil, items(offered)), false) {
		t.Error("the stored filter has lost items")
	}
	if !bytes.Equal(marshal(t, built), golden) {
		t.Error("the same items give different bytes")
	}
}

func TestRoundTrip(t *testing.T) {
	for _, o := range []Options{{Seed: 9}, {Capacity: 5000}, {Capacity: 6000, NonScaling: true}, {ErrorRate: 1e-30, Expansion: 3}} {
		f := mustNew(t, o)
		fill(t, f, 450)
		data, err := f.AppendBinary([]byte("prefix"))
		if err != nil {
			t.Fatal(err)
		}
		var loaded Filter
		if err := loaded.UnmarshalBinary(data[len("prefix"):]); err != nil {
			t.Fatal(err)
		}
		clear(data)
		fill(t, f, 6000)
		fill(t, &loaded, 6000)
		if !bytes.Equal(marshal(t, &loaded), marshal(t, f)) || loaded.Size() != f.Size() || loaded.Capacity() != f.Capacity() {
			t.Errorf("%+v: the loaded filter grew differently", o)
		}
	}
}

func TestUnmarshalKeepsMaxSize(t *testing.T) {
	full := mustNew(t, Options{})
	fill(t, full, 100)
	var f Filter
	f.SetMaxSize(1)
	if err := f.UnmarshalBinary(marshal(t, full)); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Add([]byte("new")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("Add: %v, want ErrTooLarge", err)
	}
}

func TestUnmarshalRefusesDamage(t *testing.T) {
	f := mustNew(t, Options{Capacity: 10})
	fill(t, f, 25)
	good := marshal(t, f)
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		if f.UnmarshalBinary(flipped) == nil || f.UnmarshalBinary(good[:i]) == nil {
			t.Errorf("accepted data changed or cut at byte %d", i)
		}
	}
	body := unsealed(good)
	for i := range body {
		if f.UnmarshalBinary(sealed(body[:i])) == nil {
			t.Errorf("accepted a body cut at byte %d", i)
		}
	}
	if !bytes.Equal(marshal(t, f), good) {
		t.Error("a failed UnmarshalBinary changed the filter")
	}
}

func TestUnmarshalRefusesBadFields(t *testing.T) {
	f, _ := goldenFilter(t)
	good := marshal(t, f)
	const first = headerBytes
	second := first + layerHeaderBytes + f.layers[0].shape().words*wordBytes
	for _, c := range []struct {
		offset, width int
		value         uint64
		want          string
	}{
		{0, 4, 0, "not a filter"},
		{4, 2, 2, "format version 2"},
		{6, 2, 3, "hash scheme 3"},
		{16, 8, 0, "error rate"},
		{16, 8, math.Float64bits(math.NaN()), "error rate"},
		{24, 4, math.MaxUint32, "expansion"},
		{24, 4, 0, "number of layers"},
		{28, 4, 0, "number of layers"},
		{28, 4, math.MaxUint32, "number of layers"},
		{28, 4, 1, "after the last layer"},
		{28, 4, 3, "truncated"},
		{first, 4, 257, "layout"},
		{first + 4, 4, 7, "hashes"},
		{second + 4, 4, 0, "hashes"},
		{second + 4, 4, maxHashes + 1, "hashes"},
		{first + 8, 8, 0, "capacity"},
		{second + 8, 8, math.MaxInt64, "capacity"},
		{first + 16, 8, 4097, "count"},
		{first + 16, 8, math.MaxUint64, "count"},
		{first + 24, 8, 0, "words"},
		{first + 24, 8, 9, "words"},
		{first + 24, 8, 1 << 61, "words"},
		{first + 24, 8, 1 << 24, "truncated"},
	} {
		body := unsealed(good)
		copy(body[c.offset:], le.AppendUint64(nil, c.value)[:c.width])
		if err := new(Filter).UnmarshalBinary(sealed(body)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	small := mustNew(f, Options{Capacity: 2})
	fill(f, small, 5)
	f.Add(unsealed(marshal(f, small)))
	f.Add(unsealed(marshal(f, grown(f, SchemeRedisBloom))))
	oneBlock := &Filter{errorRate: 0.01, expansion: 2}
	oneBlock.push(newLayer(shape{layout: blocked, hashes: blockWords, words: blockWords}, 3))
	f.Add(unsealed(marshal(f, oneBlock)))

	f.Fuzz(func(t *testing.T, body []byte) {
		data := sealed(body)
		var loaded Filter
		loaded.SetMaxSize(1 << 16)
		if loaded.UnmarshalBinary(data) != nil {
			return
		}
		if !bytes.Equal(marshal(t, &loaded), data) {
			t.Fatal("the filter does not marshal to its source")
		}
		if loaded.Size() > 2*int64(len(data))+filterOverhead {
			t.Fatalf("%d bytes became %d", len(data), loaded.Size())
		}
		for _, it := range items(10) {
			if _, err := loaded.Add(it); err == nil && !loaded.Contains(it) {
				t.Fatalf("lost %s", it)
			}
		}
		if err := loaded.UnmarshalBinary(marshal(t, &loaded)); err != nil {
			t.Fatalf("after adding: %v", err)
		}
	})
}
