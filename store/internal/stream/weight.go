package stream

import "strconv"

// A node's weight is its size as a listpack, the form that Redis holds it in.
// Removing an entry leaves that as it is.

func weighHeader(pairs [][]byte) int {
	const frame, counters = 7, 3 * 2
	weight := frame + counters + weighInt(int64(len(pairs)/2))
	for i := 0; i < len(pairs); i += 2 {
		weight += weighString(pairs[i])
	}
	return weight
}

// weigh weighs an entry, which may share the node's names.
func weigh(offset ID, pairs [][]byte, shared bool) int {
	const flags, leading = 2, 3 // the flags and the ID are three elements
	weight := flags + weighInt(int64(offset.Ms)) + weighInt(int64(offset.Seq))
	count := int64(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		if weight += weighString(pairs[i+1]); !shared {
			weight += weighString(pairs[i])
		}
	}
	if shared {
		return weight + weighInt(leading+count)
	}
	return weight + weighInt(count) + weighInt(leading+1+2*count)
}

func weighInt(n int64) int {
	switch magnitude := max(n, ^n); {
	case n >= 0 && n < 1<<7:
		return 2
	case magnitude < 1<<12:
		return 3
	case magnitude < 1<<15:
		return 4
	case magnitude < 1<<23:
		return 5
	case magnitude < 1<<31:
		return 6
	}
	return 10
}

func weighString(s []byte) int {
	if looksWhole(s) {
		if n, err := strconv.ParseInt(string(s), 10, 64); err == nil {
			return weighInt(n)
		}
	}
	switch {
	case len(s) < 64:
		return len(s) + 2
	case len(s) < 126:
		return len(s) + 3
	}
	return len(s) + 4 // or more, but then the node is full anyway
}

// looksWhole reports whether s is an integer in its shortest spelling, of up to 19 digits.
func looksWhole(s []byte) bool {
	digits := s
	if len(s) > 0 && s[0] == '-' {
		digits = s[1:]
	}
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' && len(s) > 1 {
		return false
	}
	for _, b := range digits {
		if b-'0' > 9 {
			return false
		}
	}
	return true
}
