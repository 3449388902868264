package glob

import (
	"strings"
	"testing"
)

// Each row lists all the subjects that Redis 8.8's SSCAN MATCH returns.
func TestMatchSelectsWhatRedisDoes(t *testing.T) {
	const bytes = "ab][\\-^_A\x01\x80\xff"
	tests := []struct{ pattern, want string }{
		{"", ""},
		{"?", bytes},
		{"**", bytes},
		{"a", "a"},
		{"]", "]"},
		{`\a`, "a"},
		{`\[`, "["},
		{`\`, `\`},
		{"[ab]", "ab"},
		{"[^ab]", bytes[2:]},
		{"[a^]", "a^"},
		{"[b-a]", "ab"},
		{"[-a]", "a-"},
		{"[", ""},
		{"[]", ""},
		{"[]a]", ""},
		{"[^", bytes},
		{"[^]", bytes},
		{"[a", "a"},
		{"[a-", "a-"},
		{"[a-]", "a]^_"},
		{"[a-]b]", "ab]^_"},
		{`[\`, `\`},
		{`[\]`, "]"},
		{`[\a-c]`, "a-"},
		{`[a-\]`, `a]\^_`},
		{"[\x80-\xff]", "\x80\xff"},
		{"[a-\xff]", "a][\\-^_A\x01\xff"},
	}
	for _, tt := range tests {
		var got []byte
		for _, c := range []byte(bytes) {
			if Match([]byte(tt.pattern), []byte{c}) {
				got = append(got, c)
			}
		}
		if string(got) != tt.want {
			t.Errorf("%q selects %q, want %q", tt.pattern, got, tt.want)
		}
	}
}

func TestMatchAndMatchFold(t *testing.T) {
	tests := []struct {
		pattern, s  string
		exact, fold bool
	}{
		{"", "", true, true},
		{"*", "", true, true},
		{"**", "", false, false},
		{"?", "", false, false},
		{"[^", "", false, false},
		{"a**", "a", true, true},
		{"a*?", "a", false, false},
		{"a*[", "ab", false, false},
		{"a", "ab", false, false},
		{"user:*:name", "user:1:x:name", true, true},
		{"*ab*ac", "aabaabaac", true, true},
		{"*ab*ac", "aabaacb", false, false},
		{"*[*]", "a*", true, true},
		{`a\*`, "ab", false, false},
		{`a\`, `a\`, true, true},
		{"a?b", "a\x00b", true, true},
		{"?", "é", false, false},
		{"MAX*", "maxclients", false, true},
		{"max*", "MAXCLIENTS", false, true},
		{`\M`, "m", false, true},
		{"[M]", "m", false, true},
		{"[^M]", "m", true, false},
		{"[L-N]", "m", false, true},
		{`[\M]`, "m", false, false},
		{"[Z-a]", "_", true, false},
		{"[a-Z]", "m", false, false},
		{"É", "é", false, false},
	}
	for _, tt := range tests {
		if got := Match([]byte(tt.pattern), []byte(tt.s)); got != tt.exact {
			t.Errorf("Match(%q, %q) = %v", tt.pattern, tt.s, got)
		}
		if got := MatchFold(tt.pattern, tt.s); got != tt.fold {
			t.Errorf("MatchFold(%q, %q) = %v", tt.pattern, tt.s, got)
		}
	}
}

func TestValid(t *testing.T) {
	for want, patterns := range map[bool][]string{
		true:  {"", "a*?", "]", "[]", "[^]", "[a-z]x", `\[`, `\\`, `[\]]`, "[a-]]", "[[]"},
		false: {"[", "[^", "a[b", "[a][", `\`, `\\\`, `[\]`, `[a\`, "[a-]"},
	} {
		for _, pattern := range patterns {
			if Valid(pattern) != want {
				t.Errorf("Valid(%q) = %v", pattern, !want)
			}
		}
	}
}

// A matcher that retried every star would never finish this.
func TestManyStars(t *testing.T) {
	const stars = 100_000
	pattern := []byte(strings.Repeat("a*", stars) + "b")
	s := []byte(strings.Repeat("a", 2*stars))
	if Match(pattern, s) {
		t.Error("matched without the final b")
	}
	if !Match(pattern, append(s, 'b')) {
		t.Error("no match with the final b")
	}
}

func TestMatchingDoesNotAllocate(t *testing.T) {
	const pattern, s = `u*:[^a-f]?\:*x`, "user:12:inbox"
	patternBytes, sBytes := []byte(pattern), []byte(s)
	allocs := testing.AllocsPerRun(100, func() {
		if !Match(patternBytes, sBytes) || !MatchFold(pattern, s) || !Valid(pattern) {
			t.Error("no match")
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations, want 0", allocs)
	}
}
