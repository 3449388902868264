package lua51

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every integer key below 2^26 in a table's array, so that
// t[2^25] = 1 alone would take half a gigabyte. Long gaps come out of a budget.
const (
	freeGap    = 1024
	maxPadding = 1 << 24
)

func arrayIndex(key lua.LValue) (int, bool) {
	f, ok := key.(lua.LNumber)
	if !ok || f < 1 || f >= lua.LNumber(lua.MaxArrayIndex) {
		return 0, false
	}
	return int(f), lua.LNumber(int(f)) == f
}

func chargeGap(l *lua.LState, gap int) {
	if gap <= freeGap {
		return
	}
	run := &stateOf(l).run
	if run.padding+gap > maxPadding {
		Errorf(l, "not enough memory for a table with such sparse integer keys")
	}
	run.padding += gap
}

func badKey(key lua.LValue) string {
	if f, ok := key.(lua.LNumber); ok && math.IsNaN(float64(f)) {
		return "table index is NaN"
	}
	if key == lua.LNil {
		return "table index is nil"
	}
	return ""
}

// RawSet sets an entry of a table, ignoring its metatable. It is the safe way
// to store under a key that comes from a script or its data.
func RawSet(l *lua.LState, t *lua.LTable, key, value lua.LValue) {
	if reason := badKey(key); reason != "" {
		throw(lua.LString(reason))
	}
	if i, ok := arrayIndex(key); ok {
		setIndex(l, t, i, value)
	} else {
		t.RawSet(key, value)
	}
}

func getIndex(t *lua.LTable, i int) lua.LValue {
	if i < 1 || i >= lua.MaxArrayIndex {
		return t.RawGetH(lua.LNumber(i))
	}
	return t.RawGetInt(i)
}

func setIndex(l *lua.LState, t *lua.LTable, i int, value lua.LValue) {
	switch {
	case i < 1 || i >= lua.MaxArrayIndex:
	case value != lua.LNil:
		if i > freeGap && t.RawGetInt(i-1) == lua.LNil && t.RawGetInt(i) == lua.LNil {
			chargeGap(l, i-t.Len())
		}
	case t.RawGetInt(i) == lua.LNil:
		return
	case t.RawGetInt(i+1) == lua.LNil && t.Len() == i:
		t.Remove(i) // Len would otherwise step over the empty slot every time
		return
	}
	t.RawSetInt(i, value)
}

// next is t.Next, which loses its place when the array shrinks under it.
func next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	if i, ok := arrayIndex(key); ok && t.RawGetInt(i) == lua.LNil && t.RawGetInt(i+1) == lua.LNil {
		if n := t.Len(); n == 0 {
			key = lua.LNil
		} else if n < i {
			key = lua.LNumber(n)
		}
	}
	return t.Next(key)
}
