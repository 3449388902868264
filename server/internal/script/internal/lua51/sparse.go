package lua51

import (
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua keeps every integer key below 2^26 in a table's array, so that
// t[2^25] = 1 alone would take half a gigabyte. Here a key that would leave a
// gap goes in the table's hash as a sparseKey, and a hidden metatable finds it
// when a read misses the array. Other tables' reads cost nothing extra.
//
// Every sparse key is more than one past the array's end, so # and whatever
// walks a list need only the array.
//
// A table with a metatable of its own has no room for the hidden one. Its
// array is padded, and long gaps come out of a budget.
const (
	denseKeys  = 128 // the virtual machine may store keys up to this by itself
	freeGap    = 1024
	maxPadding = 1 << 24
)

// sparseKey is an index in a table's hash. Scripts never see one.
type sparseKey int

func (k sparseKey) String() string     { return strconv.Itoa(int(k)) }
func (sparseKey) Type() lua.LValueType { return lua.LTUserData }

// cleared is the value of a sparse key that was set to nil. It tells next that
// the key's place is in the hash.
var cleared lua.LValue = &lua.LUserData{}

var sparseMetatable = functions{"__index": func(l *lua.LState) int {
	if i, ok := arrayIndex(l.Get(2)); ok {
		return push(l, sparseValue(l.ToTable(1), i))
	}
	return push(l, lua.LNil)
}}.table()

func isSparse(t *lua.LTable) bool { return t.Metatable == sparseMetatable }

func sparseValue(t *lua.LTable, i int) lua.LValue {
	if value := t.RawGetH(sparseKey(i)); value != cleared {
		return value
	}
	return lua.LNil
}

// absorb moves to the array the sparse keys that directly follow its index i.
func absorb(t *lua.LTable, i int) {
	for ; ; i++ {
		t.RawSetH(sparseKey(i), lua.LNil)
		value := sparseValue(t, i+1)
		if value == lua.LNil {
			return
		}
		t.RawSetInt(i+1, value)
	}
}

func sparseKeys(t *lua.LTable) (keys []sparseKey) {
	t.ForEach(func(key, _ lua.LValue) {
		if i, ok := key.(sparseKey); ok {
			keys = append(keys, i)
		}
	})
	return keys
}

// newKey returns what a constructor stores a key as, until settle has run.
func newKey(l *lua.LState) int {
	if i, ok := arrayIndex(l.Get(1)); ok && i > denseKeys {
		return push(l, sparseKey(i))
	}
	return 1
}

// settle puts the keys from newKey where they belong, and returns the table.
func settle(l *lua.LState) int {
	t := checkTable(l)
	keys := sparseKeys(t)
	slices.Sort(keys)
	for _, key := range keys {
		value := t.RawGetH(key)
		t.RawSetH(key, lua.LNil)
		if t.RawGetInt(int(key)) == lua.LNil {
			setIndex(l, t, int(key), value)
		}
	}
	return 1
}

// setMetatable gives t a script's metatable, or nil.
func setMetatable(l *lua.LState, t *lua.LTable, metatable lua.LValue) {
	if isSparse(t) {
		if metatable == lua.LNil {
			return
		}
		pad(l, t)
	}
	t.Metatable = metatable
}

// pad moves all of t's sparse keys to its array, or fails and moves none.
func pad(l *lua.LState, t *lua.LTable) {
	keys, highest := sparseKeys(t), 0
	for _, key := range keys {
		if t.RawGetH(key) != cleared {
			highest = max(highest, int(key))
		}
	}
	chargeGap(l, highest-t.Len())
	for _, key := range keys {
		if value := t.RawGetH(key); value != cleared {
			t.RawSetInt(int(key), value)
		}
		t.RawSetH(key, lua.LNil)
	}
}

func chargeGap(l *lua.LState, gap int) {
	if gap <= freeGap {
		return
	}
	run := &stateOf(l).run
	if run.padding+gap > maxPadding {
		Errorf(l, "not enough memory for a table with a metatable and such sparse integer keys")
	}
	run.padding += gap
}
