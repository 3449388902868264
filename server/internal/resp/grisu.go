package resp

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// Redis chooses a score's digits with Grisu2 (Loitsch, "Printing Floating-Point
// Numbers Quickly and Accurately with Integers", 2010). They always read back
// as the same float64 but are not always strconv's shortest, closest ones:
// 1e23 has the digits 9999999999999999.

// wideFloat is frac × 2^exp.
type wideFloat struct {
	frac uint64
	exp  int
}

// The table holds every eighth power of ten from 1e-348 to 1e340.
const firstPower, powerStep, powerCount = -348, 8, 87

var powersOfTen = sync.OnceValue(func() *[powerCount]wideFloat {
	var table [powerCount]wideFloat
	for i := range table {
		n := int64(firstPower + i*powerStep)
		exact := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(max(n, -n)), nil))
		if n < 0 {
			exact.Inv(exact)
		}
		power := new(big.Float).SetPrec(64).SetRat(exact)
		exp := power.MantExp(nil) - 64
		frac, _ := power.SetMantExp(power, -exp).Uint64()
		table[i] = wideFloat{frac, exp}
	}
	return &table
})

// grisu2 returns digits × 10^scale for a positive, finite f.
func grisu2(f float64) (digits uint64, scale int) {
	low, mid, high, exp := neighbourhood(f)

	// Scale by a power of ten that leaves 32 to 60 bits after the binary point.
	powers := powersOfTen()
	i := (int(float64(-exp-powerCount)*(math.Ln2/math.Ln10)) - firstPower) / powerStep
	for exp+powers[i].exp+64 < -60 {
		i++
	}
	power := powers[i]
	point := uint(-(exp + power.exp + 64))
	scale = -(firstPower + i*powerStep)
	// The interval is narrowed by the products' possible error.
	high = mulRounded(high, power.frac) - 1
	width := high - (mulRounded(low, power.frac) + 1)
	excess := high - mulRounded(mid, power.frac)

	// Cut high down to the fewest digits that stay in the interval. rest is
	// what was cut, and unit the worth of the last digit kept.
	unit := uint64(1) << point
	digits, rest := high>>point, high&(unit-1)
	if rest <= width {
		for digits >= 10 && rest+digits%10*unit <= width {
			digits, rest, unit = digits/10, rest+digits%10*unit, unit*10
			scale++
		}
	} else {
		for rest >= width {
			rest, width, excess = rest*10, width*10, excess*10
			digits, rest = digits*10+rest>>point, rest&(unit-1)
			scale--
		}
	}

	// Step down while that comes closer to f.
	for rest < excess && width-rest >= unit && (rest+unit < excess || excess-rest > rest+unit-excess) {
		digits--
		rest += unit
	}
	return digits, scale
}

// neighbourhood returns f and the points halfway to the floats either side of
// it, as multiples of 2^exp, with the top bit of high set.
func neighbourhood(f float64) (low, mid, high uint64, exp int) {
	const hiddenBit = 1 << 52
	raw := math.Float64bits(f)
	frac, biased := raw%hiddenBit, int(raw/hiddenBit)
	if biased > 0 {
		frac += hiddenBit
	}
	low, mid, high = 4*frac-2, 4*frac, 4*frac+2
	if frac == hiddenBit {
		low++ // floats are twice as dense below a power of two
	}
	shift := bits.LeadingZeros64(high)
	return low << shift, mid << shift, high << shift, max(biased, 1) - 1075 - 2 - shift
}

// mulRounded returns the upper half of a × b, rounded to nearest.
func mulRounded(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi + lo>>63
}
