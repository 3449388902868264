package lua51

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

// MaxStringSize is the length of the longest string that a script can build.
const MaxStringSize = 512 << 20

// CheckSize raises an error if a string of that many bytes is too long to build.
func CheckSize(l *lua.LState, bytes int) {
	if bytes < 0 || bytes > MaxStringSize {
		Errorf(l, "not enough memory")
	}
}

// ArgError raises Lua 5.1's "bad argument" error for argument n.
func ArgError(l *lua.LState, n int, reason string) {
	callee := caller(l).operand(0)
	if callee.kind == "" {
		callee.name = "?"
	}
	if callee.kind == "method" {
		if n--; n == 0 {
			Errorf(l, "calling '%s' on bad self (%s)", callee.name, reason)
		}
	}
	Errorf(l, "bad argument #%d to '%s' (%s)", n, callee.name, reason)
}

// TypeError raises the error for an argument that is not of the expected type.
func TypeError(l *lua.LState, n int, expected string) {
	got := "no value"
	if n <= l.GetTop() {
		got = l.Get(n).Type().String()
	}
	ArgError(l, n, expected+" expected, got "+got)
}

// CheckString returns argument n, which must be a string or a number.
func CheckString(l *lua.LState, n int) string {
	s, ok := ToString(l.Get(n))
	if !ok {
		TypeError(l, n, "string")
	}
	return s
}

// CheckNumber returns argument n, which must be a number or a string that spells one.
func CheckNumber(l *lua.LState, n int) float64 {
	f, ok := ToNumber(l.Get(n))
	if !ok {
		TypeError(l, n, "number")
	}
	return f
}

// toInteger truncates as C does on x86-64, where what does not fit becomes the least integer.
func toInteger(f float64) int64 {
	if f >= math.MinInt64 && f < math.MaxInt64 {
		return int64(f)
	}
	return math.MinInt64
}

// checkInt returns argument n as a 32-bit C int.
func checkInt(l *lua.LState, n int) int { return int(int32(toInteger(CheckNumber(l, n)))) }

func optInt(l *lua.LState, n, fallback int) int {
	if l.Get(n) == lua.LNil {
		return fallback
	}
	return checkInt(l, n)
}

func optString(l *lua.LState, n int, fallback string) string {
	if l.Get(n) == lua.LNil {
		return fallback
	}
	return CheckString(l, n)
}

func checkAny(l *lua.LState, n int) lua.LValue {
	if n > l.GetTop() {
		ArgError(l, n, "value expected")
	}
	return l.Get(n)
}

// checkTable returns the first argument, which must be a table.
func checkTable(l *lua.LState) *lua.LTable {
	t, ok := l.Get(1).(*lua.LTable)
	if !ok {
		TypeError(l, 1, "table")
	}
	return t
}

func checkFunction(l *lua.LState, n int) *lua.LFunction {
	fn, ok := l.Get(n).(*lua.LFunction)
	if !ok {
		TypeError(l, n, "function")
	}
	return fn
}
