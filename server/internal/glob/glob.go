// Package glob matches bytes against the patterns of Redis's KEYS and SCAN.
//
//	?       any one byte
//	*       any run of bytes
//	[ab-d]  one of the listed bytes or ranges
//	[^ab]   one byte that is not listed
//	\x      the byte x itself
//
// Matching allocates nothing and takes at most len(pattern) × len(s) steps.
package glob

type text interface{ ~string | ~[]byte }

// Match reports whether all of s matches pattern.
//
// As in Redis, no pattern is an error: an unclosed class ends with the pattern,
// and a trailing backslash stands for itself. An empty s matches only the empty
// pattern and a single star.
func Match(pattern, s []byte) bool { return match(pattern, s, false) }

// MatchFold is like [Match] but ignores the case of ASCII letters, except for
// those escaped inside a class.
func MatchFold(pattern, s string) bool { return match(pattern, s, true) }

// Valid reports whether pattern closes every class and completes every escape.
func Valid(pattern string) bool {
	for i := 0; i < len(pattern); {
		switch pattern[i] {
		case '[':
			var closed bool
			if _, i, closed = matchClass(pattern, i+1, 0, false); !closed {
				return false
			}
		case '\\':
			if i += 2; i > len(pattern) {
				return false
			}
		default:
			i++
		}
	}
	return true
}

func match[T text](pattern, s T, fold bool) bool {
	if len(s) == 0 {
		return len(pattern) == 0 || len(pattern) == 1 && pattern[0] == '*'
	}
	// Only the latest star is ever retried: it can absorb whatever an earlier
	// one could have.
	p, afterStar, starEnd := 0, -1, 0
	for i := 0; i < len(s); {
		if p < len(pattern) {
			if pattern[p] == '*' {
				if p++; p == len(pattern) {
					return true
				}
				afterStar, starEnd = p, i
				continue
			}
			if ok, next := matchByte(pattern, p, s[i], fold); ok {
				p, i = next, i+1
				continue
			}
		}
		if afterStar < 0 {
			return false
		}
		starEnd++
		p, i = afterStar, starEnd
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// matchByte tests c against the element at pattern[p], which is not a star, and
// returns where the next element starts.
func matchByte[T text](pattern T, p int, c byte, fold bool) (ok bool, next int) {
	switch pattern[p] {
	case '?':
		return true, p + 1
	case '[':
		ok, next, _ = matchClass(pattern, p+1, c, fold)
		return ok, next
	case '\\':
		if p+1 < len(pattern) {
			p++
		}
	}
	return ordinal(pattern[p], fold) == ordinal(c, fold), p + 1
}

// matchClass tests c against the class whose body starts at pattern[p].
func matchClass[T text](pattern T, p int, c byte, fold bool) (ok bool, next int, closed bool) {
	negated := p < len(pattern) && pattern[p] == '^'
	if negated {
		p++
	}
	listed, at := false, ordinal(c, fold)
	for p < len(pattern) {
		switch first := pattern[p]; {
		case first == ']':
			return listed != negated, p + 1, true
		case first == '\\' && p+1 < len(pattern):
			listed = listed || pattern[p+1] == c
			p += 2
		case p+2 < len(pattern) && pattern[p+1] == '-':
			last := pattern[p+2]
			if ordinal(first, false) > ordinal(last, false) {
				first, last = last, first
			}
			listed = listed || ordinal(first, fold) <= at && at <= ordinal(last, fold)
			p += 3
		default:
			listed = listed || ordinal(first, fold) == at
			p++
		}
	}
	return listed != negated, p, false
}

// ordinal gives c's place in a range. It is signed because Redis on x86-64
// sorts the bytes from 0x80 up before the ASCII ones.
func ordinal(c byte, fold bool) int8 {
	if fold && 'A' <= c && c <= 'Z' {
		c += 'a' - 'A'
	}
	return int8(c)
}
