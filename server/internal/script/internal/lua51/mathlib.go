package lua51

import (
	"math"
	"math/rand/v2"

	lua "github.com/yuin/gopher-lua"
)

func mathLibrary() *lua.LTable {
	const radiansPerDegree = float64(math.Pi) / 180
	fs := functions{
		"frexp":      mathFrexp,
		"ldexp":      func(l *lua.LState) int { return push(l, lua.LNumber(math.Ldexp(CheckNumber(l, 1), checkInt(l, 2)))) },
		"max":        extreme(func(a, b float64) bool { return a > b }),
		"min":        extreme(func(a, b float64) bool { return a < b }),
		"modf":       mathModf,
		"random":     mathRandom,
		"randomseed": mathRandomSeed,
	}
	for name, apply := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "sqrt": math.Sqrt,
		"exp": math.Exp, "log": math.Log, "log10": log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
		"asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"deg": func(x float64) float64 { return x / radiansPerDegree },
		"rad": func(x float64) float64 { return x * radiansPerDegree },
	} {
		fs[name] = func(l *lua.LState) int { return push(l, lua.LNumber(apply(CheckNumber(l, 1)))) }
	}
	for name, apply := range map[string]func(a, b float64) float64{
		"atan2": math.Atan2, "fmod": math.Mod, "mod": math.Mod, "pow": math.Pow,
	} {
		fs[name] = func(l *lua.LState) int { return push(l, lua.LNumber(apply(CheckNumber(l, 1), CheckNumber(l, 2)))) }
	}
	t := fs.table()
	t.RawSetString("pi", lua.LNumber(math.Pi))
	t.RawSetString("huge", lua.LNumber(math.Inf(1)))
	return t
}

// log10 is exact for powers of ten, so that its floor counts digits.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func extreme(beats func(a, b float64) bool) lua.LGFunction {
	return func(l *lua.LState) int {
		best := CheckNumber(l, 1)
		for i := 2; i <= l.GetTop(); i++ {
			if x := CheckNumber(l, i); beats(x, best) {
				best = x
			}
		}
		return push(l, lua.LNumber(best))
	}
}

func mathFrexp(l *lua.LState) int {
	fraction, exponent := math.Frexp(CheckNumber(l, 1))
	return push(l, lua.LNumber(fraction), lua.LNumber(exponent))
}

func mathModf(l *lua.LState) int {
	whole, fraction := math.Modf(CheckNumber(l, 1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return push(l, lua.LNumber(whole), lua.LNumber(fraction))
}

// mathRandomSeed is POSIX's srand48. A seed lasts for one run.
func mathRandomSeed(l *lua.LState) int {
	run := &stateOf(l).run
	run.seed, run.seeded = uint64(uint32(checkInt(l, 1)))<<16|0x330e, true
	return 0
}

// mathRandom draws from POSIX's lrand48, so that a seed gives Redis's sequence.
func mathRandom(l *lua.LState) int {
	run := &stateOf(l).run
	if !run.seeded {
		run.seed, run.seeded = rand.Uint64(), true
	}
	run.seed = (run.seed*0x5deece66d + 0xb) % (1 << 48)
	r := float64(run.seed>>17%math.MaxInt32) / math.MaxInt32
	low, count := 1, l.GetTop()
	switch count {
	case 0:
		return push(l, lua.LNumber(r))
	case 1:
	case 2:
		low = checkInt(l, 1)
	default:
		Errorf(l, "wrong number of arguments")
	}
	high := checkInt(l, count)
	if low > high {
		ArgError(l, count, "interval is empty")
	}
	return push(l, lua.LNumber(math.Floor(r*(float64(high)-float64(low)+1))+float64(low)))
}
