package config

import (
	"fmt"
	"math"
	"strconv"
)

// maxErrorRate is what RedisBloom silently lowers any higher rate to.
const maxErrorRate = 0.25

func bloomErrorRate() accessor {
	const name = "bf-error-rate"
	return accessor{
		get: func(v *Values) string { return fmt.Sprint(v.BloomErrorRate) },
		set: func(v *Values, s string) error {
			rate, err := strconv.ParseFloat(s, 64)
			if err != nil || math.IsNaN(rate) {
				return invalidBloomValue(name)
			}
			if rate <= 0 || rate >= 1 {
				return outsideBloomRange(name, "(0.000000, 1.000000)")
			}
			v.BloomErrorRate = min(rate, maxErrorRate)
			return nil
		},
	}
}

// bloomInteger is an integer setting with RedisBloom's wording for its errors.
func bloomInteger[T int | int64](name string, lo, hi int64, field func(*Values) *T) accessor {
	return number(func(s string, lo, hi int64) (int64, error) {
		n, err := parseInteger(s, math.MinInt64, math.MaxInt64)
		if err != nil {
			return 0, invalidBloomValue(name)
		}
		if n < lo || n > hi {
			return 0, outsideBloomRange(name, fmt.Sprintf("[%d, %d]", lo, hi))
		}
		return n, nil
	}, lo, hi, field)
}

func invalidBloomValue(name string) error {
	return replyError("Invalid value for `" + name + "`")
}

func outsideBloomRange(name, interval string) error {
	return replyError("Value for `" + name + "` must be in the range " + interval)
}
