package resp

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// maxNumberLen has room for any printed number with its prefix and CRLF.
const maxNumberLen = 32

// ParseInt reads an integer in its one canonical spelling: no plus sign,
// leading zeros, spaces or "-0".
func ParseInt(b []byte) (int64, bool) {
	negative := len(b) > 0 && b[0] == '-'
	if negative {
		b = b[1:]
	}
	// Nineteen digits cover int64 and cannot overflow uint64.
	if len(b) == 0 || len(b) > 19 || b[0] == '0' && (negative || len(b) > 1) {
		return 0, false
	}
	var n uint64
	for _, c := range b {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	switch {
	case negative && n <= -math.MinInt64:
		return -int64(n), true
	case n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}

// ParseFloat reads a score as Redis does: a decimal or hexadecimal number, or
// an infinity. It refuses NaN, spaces, and numbers beyond a float64's range.
func ParseFloat(b []byte) (float64, bool) {
	if n, ok := ParseInt(b); ok {
		return float64(n), true
	}
	if bytes.IndexByte(b, '_') >= 0 {
		return 0, false
	}
	text := unsafe.String(unsafe.SliceData(b), len(b)) // not retained
	unsigned := strings.TrimLeft(text, "+-")
	hex := strings.HasPrefix(unsigned, "0x") || strings.HasPrefix(unsigned, "0X")
	if hex && !strings.ContainsAny(text, "pP") {
		var scratch [2 * maxNumberLen]byte
		b = append(append(scratch[:0], b...), "p0"...) // Go requires the exponent
		text = unsafe.String(unsafe.SliceData(b), len(b))
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || f == 0 && underflows(unsigned, hex) {
		return 0, false
	}
	return f, true
}

// underflows reports whether Redis refuses a well-formed unsigned number that
// rounds to zero. It takes a true zero, and also a decimal of at most 19
// significant digits whose last is worth 1e-342 or more.
func underflows(text string, hex bool) bool {
	markers := "eE"
	if hex {
		text, markers = text[len("0x"):], "pP"
	}
	mantissa, exponent := text, "0"
	if i := strings.IndexAny(text, markers); i >= 0 {
		mantissa, exponent = text[:i], text[i+1:]
	}
	significant := strings.TrimLeft(mantissa, "0.")
	if significant == "" {
		return false
	}
	digits := len(significant) - strings.Count(significant, ".")
	_, fraction, _ := strings.Cut(mantissa, ".")
	power, err := strconv.Atoi(exponent)
	return hex || err != nil || digits > 19 || power < len(fraction)-342
}

// AppendFloat appends f as Redis prints a score.
func AppendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	if f <= 1<<62 && f == float64(int64(f)) {
		return strconv.AppendInt(dst, int64(f), 10)
	}
	if math.IsInf(f, 0) {
		return append(dst, "inf"...)
	}

	var scratch [maxNumberLen]byte
	significand, scale := grisu2(f)
	digits := strconv.AppendUint(scratch[:0], significand, 10)
	point := len(digits) + scale // how many digits stand before the point
	exponent := point - 1
	const zeros = "0000000"
	switch {
	case scale >= 0 && scale <= len(zeros):
		return append(append(dst, digits...), zeros[:scale]...)
	case scale < 0 && (scale > -7 || -4 < exponent && exponent < 4):
		if point <= 0 {
			return append(append(append(dst, "0."...), zeros[:-point]...), digits...)
		}
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	dst = append(dst, 'e')
	if exponent >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}
