package lua51

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// The operators that compiled code calls in place of the virtual machine's own.
const (
	opConcat   = ".."
	opModulo   = "%"
	opStore    = "[]="
	opNewKey   = "{[]}"
	opSettle   = "{}"
	opAppend   = "{...}"
	opForStart = "initial value"
	opForLimit = "limit"
	opForStep  = "step"
)

var operators = map[string]*lua.LFunction{
	opConcat:   goFunction(concat),
	opModulo:   arithmetic("__mod", modulo),
	opStore:    goFunction(store),
	opNewKey:   goFunction(newKey),
	opSettle:   goFunction(settle),
	opAppend:   goFunction(appendItems),
	opForStart: forNumber(opForStart),
	opForLimit: forNumber(opForLimit),
	opForStep:  forNumber(opForStep),
}

// modulo rounds where Lua 5.1 does; the conversion forbids a fused multiply-add.
func modulo(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

// metamethod looks in the metatable that a script gave to a value.
func metamethod(v lua.LValue, event string) lua.LValue {
	metatable := lua.LNil
	switch v := v.(type) {
	case *lua.LTable:
		metatable = v.Metatable
	case *lua.LUserData:
		metatable = v.Metatable
	}
	if t, ok := metatable.(*lua.LTable); ok {
		return t.RawGetString(event)
	}
	return lua.LNil
}

// callMetamethod applies an operator to a and b, or blames the given operand of the caller.
func callMetamethod(l *lua.LState, event, action string, a, b lua.LValue, culprit int) lua.LValue {
	handler := metamethod(a, event)
	if handler == lua.LNil {
		handler = metamethod(b, event)
	}
	if handler == lua.LNil {
		Errorf(l, "%s", misuse(action, caller(l).operand(culprit-1), l.Get(culprit).Type().String()))
	}
	return call(l, handler, a, b)
}

// arithmetic returns an operator that coerces strings as Lua 5.1 does.
func arithmetic(event string, apply func(a, b float64) float64) *lua.LFunction {
	return goFunction(func(l *lua.LState) int {
		if l.GetTop() == 1 {
			l.Push(l.Get(1))
		}
		culprit := 1
		if a, ok := ToNumber(l.Get(1)); ok {
			if b, ok := ToNumber(l.Get(2)); ok {
				return push(l, lua.LNumber(apply(a, b)))
			}
			culprit = 2
		}
		return push(l, callMetamethod(l, event, arithmeticAction, l.Get(1), l.Get(2), culprit))
	})
}

func forNumber(role string) *lua.LFunction {
	return goFunction(func(l *lua.LState) int {
		if _, ok := l.Get(1).(lua.LNumber); ok {
			return 1
		}
		f, ok := ToNumber(l.Get(1))
		if !ok {
			Errorf(l, "'for' %s must be a number", role)
		}
		return push(l, lua.LNumber(f))
	})
}

// concat joins its arguments from the right, a run of strings at a time.
func concat(l *lua.LState) int {
	for top := l.GetTop(); top > 1; top = l.GetTop() {
		first := top + 1
		for first > 1 && lua.LVCanConvToString(l.Get(first-1)) {
			first--
		}
		var result lua.LValue
		if first < top {
			var few [8]string
			parts := few[:0]
			for i := first; i <= top; i++ {
				parts = append(parts, CheckString(l, i))
			}
			result = join(l, parts, "")
		} else {
			first = top - 1
			culprit := first
			if lua.LVCanConvToString(l.Get(first)) {
				culprit = top
			}
			result = callMetamethod(l, "__concat", "concatenate", l.Get(first), l.Get(top), culprit)
		}
		l.Replace(first, result)
		l.SetTop(first)
	}
	return 1
}

func join(l *lua.LState, parts []string, separator string) lua.LString {
	size := -len(separator)
	for _, part := range parts {
		size += len(separator) + len(part)
		CheckSize(l, size)
	}
	return lua.LString(strings.Join(parts, separator))
}

// store is object[key] = value.
func store(l *lua.LState) int {
	object, key, value := l.Get(1), l.Get(2), l.Get(3)
	name := 0
	for range lua.MaxTableGetLoop {
		t, isTable := object.(*lua.LTable)
		handler := metamethod(object, "__newindex")
		switch {
		case isTable && (handler == lua.LNil || t.RawGet(key) != lua.LNil):
			if reason := badKey(key); reason != "" {
				Errorf(l, "%s", reason)
			}
			RawSet(l, t, key, value)
			return 0
		case handler == lua.LNil:
			Errorf(l, "%s", misuse("index", caller(l).operand(name), object.Type().String()))
		case handler == refuseWrite:
			Errorf(l, readOnlyMessage)
		case handler.Type() == lua.LTFunction:
			call(l, handler, object, key, value)
			return 0
		}
		object, name = handler, math.MaxInt
	}
	Errorf(l, "loop in settable")
	return 0
}

// appendItems takes a table, the number of items in it and more items, and returns the table.
func appendItems(l *lua.LState) int {
	t, count := checkTable(l), checkInt(l, 2)
	for i := 3; i <= l.GetTop(); i++ {
		t.RawSetInt(count+i-2, l.Get(i))
	}
	return push(l, t)
}
