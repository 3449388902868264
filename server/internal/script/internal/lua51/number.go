package lua51

import (
	"errors"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const spaces = " \t\n\v\f\r"

// FormatNumber spells a number as Lua does, with C's %.14g.
func FormatNumber(f float64) string {
	switch {
	case f == 0 && math.Signbit(f):
		return "-0"
	case math.Abs(f) < 1e14 && f == math.Trunc(f):
		return strconv.FormatInt(int64(f), 10)
	case math.IsInf(f, 0) || math.IsNaN(f):
		name := "inf"
		if math.IsNaN(f) {
			name = "nan"
		}
		if math.Signbit(f) {
			return "-" + name
		}
		return name
	}
	return strconv.FormatFloat(f, 'g', 14, 64)
}

// ParseNumber reads a number as Lua does, with C's strtod.
func ParseNumber(s string) (float64, bool) {
	s, negative := cutSign(strings.Trim(beforeNUL(s), spaces))
	switch {
	case s == "" || s[0] == '+' || s[0] == '-' || strings.Contains(s, "_"):
		return 0, false
	case hasHexPrefix(s) && !strings.ContainsAny(s, "pP"):
		s += "p0"
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, false
	}
	if negative {
		f = math.Copysign(f, -1)
	}
	return f, true
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func hasHexPrefix(s string) bool { return len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' }

// parseInBase reads an integer as C's strtoul does.
func parseInBase(s string, base int) (float64, bool) {
	s, negative := cutSign(strings.Trim(s, spaces))
	if base == 16 && hasHexPrefix(s) {
		s = s[2:]
	}
	n, err := strconv.ParseUint(s, base, 64)
	if negative && err == nil {
		n = -n
	}
	return float64(n), err == nil || errors.Is(err, strconv.ErrRange)
}

// ToNumber converts a number, or a string that spells one.
func ToNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return ParseNumber(string(v))
	}
	return 0, false
}

// ToString converts a string or a number.
func ToString(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return FormatNumber(float64(v)), true
	}
	return "", false
}
