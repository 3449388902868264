package bloom

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var schemes = []Scheme{SchemePosy, SchemeRedisBloom}

func grown(tb testing.TB, scheme Scheme) *Filter {
	f := mustNew(tb, Options{Capacity: 10, Seed: 3, Scheme: scheme})
	fill(tb, f, 25)
	return f
}

// The golden files guard stored filters, and are never recorded again.
func TestGoldenChunks(t *testing.T) {
	r := readRecording(t, "chunks-v1")
	r.check(t, r.load(t))
}

func TestGoldenInRedisBloomScheme(t *testing.T) {
	golden, err := os.ReadFile("testdata/v1-redisbloom.bin")
	if err != nil {
		t.Fatal(err)
	}
	var f Filter
	if err := f.UnmarshalBinary(golden); err != nil {
		t.Fatal(err)
	}
	readRecording(t, "bloom-scaled").check(t, &f)
}

func TestChunksLoadInAnySizeAndOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, scheme := range schemes {
		f := mustNew(t, Options{Capacity: 4096, Seed: 5, Scheme: scheme})
		fill(t, f, 5000)
		loaded, err := FromHeader(f.Header(), 0)
		if err != nil {
			t.Fatal(err)
		}
		chunks := map[int64][]byte{}
		for offset := int64(0); ; offset += int64(len(chunks[offset])) {
			chunk := f.AppendChunk([]byte{0}, offset, 1+random.IntN(40))[1:]
			if len(chunk) == 0 {
				break
			}
			chunks[offset] = chunk
		}
		for offset, chunk := range chunks {
			ones := bytes.Repeat([]byte{0xff}, len(chunk))
			if err := errors.Join(loaded.LoadChunk(offset, ones), loaded.LoadChunk(offset, chunk)); err != nil {
				t.Fatal(err)
			}
		}
		fill(t, f, 13000)
		fill(t, loaded, 13000)
		if loaded.Scheme() != scheme || !bytes.Equal(marshal(t, loaded), marshal(t, f)) {
			t.Errorf("scheme %d: the copy differs", scheme)
		}
	}
}

func TestChunksStayWithinALayer(t *testing.T) {
	f := grown(t, SchemePosy)
	before := marshal(t, f)
	first := int64(len(f.AppendChunk(nil, 0, math.MaxInt)))
	end := first + int64(len(f.AppendChunk(nil, first, math.MaxInt)))
	for _, offset := range []int64{math.MinInt64, -1, end, math.MaxInt64} {
		if len(f.AppendChunk(nil, offset, 8)) > 0 || f.LoadChunk(offset, nil) == nil {
			t.Errorf("offset %d is in a layer", offset)
		}
	}
	if f.LoadChunk(first-1, []byte{1, 2}) == nil || f.LoadChunk(end-1, []byte{1, 2}) == nil {
		t.Error("a chunk ran past its layer")
	}
	if !bytes.Equal(marshal(t, f), before) {
		t.Error("a refused chunk changed the filter")
	}
}

func TestRedisBloomRefusesPosyHeaders(t *testing.T) {
	header := grown(t, SchemePosy).Header()
	if layers, flags := le.Uint32(header[8:]), le.Uint32(header[12:]); layers != 0 || flags < redisFlagLimit {
		t.Errorf("RedisBloom would read %d layers and flags %d", layers, flags)
	}
}

func TestFromHeaderRefusesWrongLengths(t *testing.T) {
	for _, scheme := range schemes {
		good := grown(t, scheme).Header()
		padded := append(slices.Clone(good), make([]byte, 60)...)
		for n := range padded {
			if _, err := FromHeader(padded[:n], 0); (err == nil) != (n == len(good)) {
				t.Errorf("scheme %d, %d of %d bytes: %v", scheme, n, len(good), err)
			}
		}
	}
}

func TestFromHeaderRefusesBadFields(t *testing.T) {
	const layer = redisHeaderBytes
	field := func(offset, width int, value uint64) func([]byte) {
		return func(h []byte) { copy(h[offset:], le.AppendUint64(nil, value)[:width]) }
	}
	both := func(a, b func([]byte)) func([]byte) { return func(h []byte) { a(h); b(h) } }
	for i, c := range []struct {
		damage func([]byte)
		want   string
	}{
		{field(0, 8, 26), "sum"},
		{field(8, 4, 0), "number of layers"},
		{field(8, 4, math.MaxUint32), "number of layers"},
		{field(12, 4, 13), "number of layers"},
		{field(12, 4, 21), "flags"},
		{field(12, 4, 1), "early releases"},
		{field(16, 4, 0), "expansion"},
		{field(16, 4, math.MaxUint32), "expansion"},
		{field(layer, 8, 8), "size"},
		{both(field(layer, 8, 1), field(layer+8, 8, 8)), "size"},
		{both(field(layer, 8, 0), field(layer+8, 8, 0)), "words"},
		{both(field(layer, 8, 1<<60), field(layer+8, 8, 1<<63)), "words"},
		{field(layer+16, 8, 11), "count"},
		{field(layer+24, 8, math.Float64bits(math.NaN())), "error rate"},
		{field(layer+32, 8, math.Float64bits(math.NaN())), "hashes"},
		{field(layer+40, 4, 9), "hashes"},
		{both(field(layer+32, 8, 0), field(layer+40, 4, 0)), "hashes"},
		{both(field(layer+32, 8, math.Float64bits(1e9)), field(layer+40, 4, 693147181)), "hashes"},
		{field(layer+44, 8, 0), "capacity"},
		{field(layer+52, 1, 6), "early releases"},
	} {
		header := grown(t, SchemeRedisBloom).Header()
		c.damage(header)
		if _, err := FromHeader(header, 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: %v, want %q", i, err, c.want)
		}
	}
}

func TestFromHeaderChecksTheSizeFirst(t *testing.T) {
	for _, scheme := range schemes {
		f := mustNew(t, Options{Capacity: 4_000_000, Scheme: scheme})
		header := f.Header()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := FromHeader(header, f.Size()-1)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrTooLarge) || taken > 1<<20 {
			t.Errorf("scheme %d: %v after allocating %d bytes", scheme, err, taken)
		}
		if _, err := FromHeader(header, f.Size()); err != nil {
			t.Errorf("scheme %d: %v", scheme, err)
		}
	}
}

func FuzzLoadChunk(f *testing.F) {
	for _, scheme := range schemes {
		f.Add(grown(f, scheme).Header(), int64(3), []byte("a few set bits"))
	}
	f.Fuzz(func(t *testing.T, header []byte, offset int64, chunk []byte) {
		const maxSize = 1 << 16
		loaded, err := FromHeader(header, maxSize)
		if err != nil {
			return
		}
		if !bytes.Equal(loaded.Header(), header) {
			t.Fatal("the filter does not give back its header")
		}
		if loaded.LoadChunk(offset, chunk) == nil && !bytes.Equal(loaded.AppendChunk(nil, offset, len(chunk)), chunk) {
			t.Fatal("the filter does not give back its chunk")
		}
		for _, it := range items(20) {
			if _, err := loaded.Add(it); err == nil && !loaded.Contains(it) {
				t.Fatalf("lost %s", it)
			}
		}
		if _, err := FromHeader(loaded.Header(), maxSize); err != nil {
			t.Fatalf("after adding: %v", err)
		}
		if err := loaded.UnmarshalBinary(marshal(t, loaded)); err != nil {
			t.Fatalf("after adding: %v", err)
		}
	})
}
