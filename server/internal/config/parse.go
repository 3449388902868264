package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A replyError is worded as Redis words it, against Go's conventions.
type replyError string

func (e replyError) Error() string { return string(e) }

// A parser reads a number that must lie between lo and hi inclusive.
type parser func(s string, lo, hi int64) (int64, error)

// parseInteger accepts only the canonical form: no plus sign or leading zero.
func parseInteger(s string, lo, hi int64) (int64, error) {
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil || strconv.FormatInt(n, 10) != s {
		return 0, errors.New("argument couldn't be parsed into an integer")
	}
	if n < lo || n > hi {
		return 0, outsideRange(lo, hi)
	}
	return n, nil
}

var memoryUnits = map[string]int64{
	"": 1, "b": 1,
	"k": 1e3, "kb": 1 << 10,
	"m": 1e6, "mb": 1 << 20,
	"g": 1e9, "gb": 1 << 30,
}

// parseMemory reads digits and a unit. As in Redis, no digits mean zero.
func parseMemory(s string, lo, hi int64) (int64, error) {
	suffix := strings.TrimLeft(s, "0123456789")
	for name, unit := range memoryUnits {
		if !equalFold(suffix, name) {
			continue
		}
		n, err := strconv.ParseInt("0"+strings.TrimSuffix(s, suffix), 10, 64)
		if err != nil || n > hi/unit || n*unit < lo {
			return 0, outsideRange(lo, hi)
		}
		return n * unit, nil
	}
	return 0, errors.New("argument must be a memory value")
}

func outsideRange(lo, hi int64) error {
	return fmt.Errorf("argument must be between %d and %d inclusive", lo, hi)
}

func parseBool(s string) (bool, error) {
	i, err := parseEnum(s, "no", "yes")
	if err != nil {
		return false, errors.New("argument must be 'yes' or 'no'")
	}
	return i == 1, nil
}

// parseEnum returns the index of s among words.
func parseEnum(s string, words ...string) (int, error) {
	i := slices.IndexFunc(words, func(word string) bool { return equalFold(s, word) })
	if i < 0 {
		return 0, errors.New("argument(s) must be one of the following: " + strings.Join(words, ", "))
	}
	return i, nil
}
