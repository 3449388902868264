package lua51

import (
	"iter"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// arrayIndex returns key as an index, if gopher-lua looks for it in a table's array.
func arrayIndex(key lua.LValue) (int, bool) {
	f, ok := key.(lua.LNumber)
	if !ok || f < 1 || f >= lua.LNumber(lua.MaxArrayIndex) {
		return 0, false
	}
	return int(f), lua.LNumber(int(f)) == f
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

func rawGet(t *lua.LTable, key lua.LValue) lua.LValue {
	if i, ok := arrayIndex(key); ok {
		return Index(t, i)
	}
	return t.RawGet(key)
}

// Index returns t[i], ignoring t's metatable. LTable's own methods are sure to
// find only the indexes up to one past its length.
func Index(t *lua.LTable, i int) lua.LValue {
	if i < 1 || i >= lua.MaxArrayIndex {
		return t.RawGetH(lua.LNumber(i))
	}
	if value := t.RawGetInt(i); value != lua.LNil || !isSparse(t) {
		return value
	}
	return sparseValue(t, i)
}

func setIndex(l *lua.LState, t *lua.LTable, i int, value lua.LValue) {
	switch {
	case i < 1 || i >= lua.MaxArrayIndex:
		t.RawSetH(lua.LNumber(i), value)
	case value == lua.LNil:
		clearIndex(t, i)
	case i <= denseKeys+1 || t.RawGetInt(i-1) != lua.LNil || i <= t.Len():
		t.RawSetInt(i, value)
		if isSparse(t) {
			absorb(t, i)
		}
	case t.Metatable == lua.LNil || isSparse(t):
		t.Metatable = sparseMetatable
		t.RawSetH(sparseKey(i), value)
	default:
		chargeGap(l, i-t.Len())
		t.RawSetInt(i, value)
	}
}

func clearIndex(t *lua.LTable, i int) {
	switch {
	case t.RawGetInt(i) == lua.LNil:
		if isSparse(t) && sparseValue(t, i) != lua.LNil {
			t.RawSetH(sparseKey(i), cleared)
		}
	case t.RawGetInt(i+1) == lua.LNil && t.Len() == i:
		// Len would otherwise step over the empty slots every time.
		for t.Remove(i); i > 1 && t.RawGetInt(i-1) == lua.LNil; i-- {
			t.Remove(i - 1)
		}
	default:
		t.RawSetInt(i, lua.LNil)
	}
}

// Entries yields the keys and values that follow a key, or all of them after
// nil, in the order of pairs. LTable's own Next and ForEach show sparse keys wrongly.
func Entries(t *lua.LTable, after lua.LValue) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		key, value := next(t, after)
		for key != lua.LNil && yield(key, value) {
			key, value = next(t, key)
		}
	}
}

func next(t *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	key, value := t.Next(place(t, key))
	for value == cleared {
		key, value = t.Next(key)
	}
	if i, ok := key.(sparseKey); ok {
		return lua.LNumber(i), value
	}
	return key, value
}

// place returns the key from which t.Next carries on after the given one.
func place(t *lua.LTable, key lua.LValue) lua.LValue {
	i, ok := arrayIndex(key)
	switch {
	case !ok || t.RawGetInt(i) != lua.LNil || t.RawGetInt(i+1) != lua.LNil:
		return key
	case isSparse(t) && t.RawGetH(sparseKey(i)) != lua.LNil:
		return sparseKey(i)
	case t.Len() == 0:
		return lua.LNil
	}
	return lua.LNumber(min(i, t.Len())) // the array may have shrunk
}
