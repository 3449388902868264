package resp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestParseIntTakesOnlyTheCanonicalSpelling(t *testing.T) {
	for _, text := range []string{
		"", "-", "0", "-0", "00", "01", "-01", "+1", " 1", "1 ", "1\x00", "1.0", "1e1", "1_0", "/", ":", "7", "-7", "--7",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
		"9999999999999999999", "18446744073709551617",
	} {
		want, err := strconv.ParseInt(text, 10, 64)
		wantOK := err == nil && strconv.FormatInt(want, 10) == text
		if got, ok := ParseInt([]byte(text)); ok != wantOK || ok && got != want {
			t.Errorf("ParseInt(%q) = %d, %v", text, got, ok)
		}
	}
}

// Each line of scores.txt has Redis 8.8's ZSCORE, then the text given to ZADD.
func TestScoresMatchRedis(t *testing.T) {
	data, err := os.ReadFile("testdata/scores.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var want, text string
		if _, err := fmt.Sscanf(line, "%s %q", &want, &text); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		got := "refused"
		if f, ok := ParseFloat([]byte(text)); ok {
			got = string(AppendFloat(nil, f))
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestScoresReadBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		f := math.Float64frombits(random.Uint64())
		text := AppendFloat(nil, f)
		if got, ok := ParseFloat(text); ok == math.IsNaN(f) || ok && got != f {
			t.Fatalf("%g printed as %s and read back as %g, %v", f, text, got, ok)
		}
	}
}

func TestParseFloatDoesNotAllocate(t *testing.T) {
	for _, text := range []string{"12", "0.0", "-1.5e10", "+inf", "0x10", "3.14159265358979323846264338327950288"} {
		b := []byte(text)
		if allocs := testing.AllocsPerRun(10, func() { ParseFloat(b) }); allocs != 0 {
			t.Errorf("%s: %v allocations", text, allocs)
		}
	}
}
