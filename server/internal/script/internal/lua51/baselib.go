package lua51

import (
	"runtime/metrics"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func baseFunctions() functions {
	return functions{
		"assert":         baseAssert,
		"collectgarbage": baseCollectGarbage,
		"error":          baseError,
		"gcinfo":         func(l *lua.LState) int { return push(l, lua.LNumber(int(heapKilobytes()))) },
		"getmetatable":   baseGetMetatable,
		"load":           baseLoad,
		"loadstring":     baseLoadString,
		"next":           baseNext,
		"pcall":          basePCall,
		"rawequal":       func(l *lua.LState) int { return push(l, lua.LBool(checkAny(l, 1) == checkAny(l, 2))) },
		"rawget":         func(l *lua.LState) int { return push(l, rawGet(Contents(checkTable(l)), checkAny(l, 2))) },
		"rawset":         baseRawSet,
		"select":         baseSelect,
		"setmetatable":   baseSetMetatable,
		"tonumber":       baseToNumber,
		"tostring":       baseToString,
		"type":           func(l *lua.LState) int { return push(l, lua.LString(checkAny(l, 1).Type().String())) },
		"unpack":         baseUnpack,
		"xpcall":         baseXPCall,
	}
}

func baseAssert(l *lua.LState) int {
	if lua.LVIsFalse(checkAny(l, 1)) {
		Errorf(l, "%s", optString(l, 2, "assertion failed!"))
	}
	return l.GetTop()
}

// heapKilobytes measures the heap that scripts share with the host program.
func heapKilobytes() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64()) / 1024
}

// baseCollectGarbage leaves the host program's collector alone.
func baseCollectGarbage(l *lua.LState) int {
	switch option := optString(l, 1, "collect"); option {
	case "count":
		return push(l, lua.LNumber(heapKilobytes()))
	case "step":
		return push(l, lua.LTrue)
	case "setpause", "setstepmul":
		return push(l, lua.LNumber(200))
	case "collect", "stop", "restart":
	default:
		ArgError(l, 1, "invalid option '"+option+"'")
	}
	return push(l, lua.LNumber(0))
}

func baseError(l *lua.LState) int {
	if level := optInt(l, 2, 1); level > 0 {
		throwAt(l, l.Get(1), level)
	}
	throw(l.Get(1))
	return 0
}

// throwAt raises v, and if it is text prefixes the position of an outer call.
func throwAt(l *lua.LState, v lua.LValue, level int) {
	if message, ok := ToString(v); ok {
		f, _ := frameAt(l, level)
		v = join(l, []string{f.position(), message}, "")
	}
	throw(v)
}

func baseGetMetatable(l *lua.LState) int {
	t, ok := checkAny(l, 1).(*lua.LTable)
	if ok && isSparse(t) {
		return push(l, lua.LNil)
	}
	if !ok || Contents(t) == t {
		return push(l, l.GetMetatable(l.Get(1)))
	}
	if metatable, ok := Contents(t).Metatable.(*lua.LTable); ok {
		return push(l, readOnly(metatable))
	}
	return push(l, lua.LNil)
}

func baseSetMetatable(l *lua.LState) int {
	t, metatable := checkTable(l), l.Get(2)
	if l.GetTop() < 2 || metatable != lua.LNil && metatable.Type() != lua.LTTable {
		ArgError(l, 2, "nil or table expected")
	}
	if metamethod(t, "__metatable") != lua.LNil {
		Errorf(l, "cannot change a protected metatable")
	}
	checkWritable(t)
	setMetatable(l, t, metatable)
	return push(l, t)
}

func baseLoad(l *lua.LState) int {
	reader, name := checkFunction(l, 1), optString(l, 2, "=(load)")
	var source []byte
	for len(source) <= MaxSourceSize {
		l.SetTop(0)
		l.Push(reader)
		if failure := protectedCall(l); failure != nil {
			return push(l, lua.LNil, failure.Value)
		}
		piece, ok := ToString(l.Get(1))
		if !ok && l.Get(1) != lua.LNil {
			return push(l, lua.LNil, lua.LString(caller(l).position()+"reader function must return a string"))
		}
		if piece == "" {
			break
		}
		source = append(source, piece...)
	}
	return pushCompiled(l, source, name)
}

func baseLoadString(l *lua.LState) int {
	source := CheckString(l, 1)
	return pushCompiled(l, []byte(source), optString(l, 2, source))
}

func pushCompiled(l *lua.LState, source []byte, name string) int {
	program, err := Compile(source, chunkLabel(name))
	if err != nil {
		return push(l, lua.LNil, lua.LString(err.Error()))
	}
	return push(l, l.NewFunctionFromProto(program.proto))
}

// chunkLabel returns what error messages call a chunk.
func chunkLabel(name string) string {
	const maxLabel = 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:]
	}
	label := name[:min(len(name), maxLabel)]
	if end := strings.IndexAny(label, "\r\n"); end >= 0 {
		label = label[:end]
	}
	if label != name {
		label += "..."
	}
	return `[string "` + label + `"]`
}

// iteration returns pairs or ipairs.
func iteration(step, start lua.LValue) *lua.LFunction {
	return goFunction(func(l *lua.LState) int { return push(l, step, checkTable(l), start) })
}

func baseNext(l *lua.LState) int {
	key, value := next(Contents(checkTable(l)), l.Get(2))
	if key == lua.LNil {
		return push(l, key)
	}
	return push(l, key, value)
}

func nextItem(l *lua.LState) int {
	i := checkInt(l, 2) + 1
	if value := Index(checkTable(l), i); value != lua.LNil {
		return push(l, lua.LNumber(i), value)
	}
	return 0
}

// basePCall is Redis's pcall, which unwraps an error reply to its text.
func basePCall(l *lua.LState) int {
	checkAny(l, 1)
	failure := protectedCall(l)
	if failure == nil {
		l.Insert(lua.LTrue, 1)
		return l.GetTop()
	}
	if t, ok := failure.Value.(*lua.LTable); ok {
		if text := t.RawGetString("err"); lua.LVCanConvToString(text) {
			return push(l, lua.LFalse, text)
		}
		return push(l, lua.LFalse, t, lua.LNil)
	}
	return push(l, lua.LFalse, failure.Value)
}

func baseXPCall(l *lua.LState) int {
	handler := checkAny(l, 2)
	l.SetTop(1)
	failure := protectedCall(l)
	if failure == nil {
		l.Insert(lua.LTrue, 1)
		return l.GetTop()
	}
	// An error in the handler goes to the handler.
	for tries := 0; tries < maxNesting && handler.Type() == lua.LTFunction; tries++ {
		l.SetTop(0)
		push(l, handler, failure.Value)
		if failure = protectedCall(l); failure == nil {
			return push(l, lua.LFalse, l.Get(1))
		}
	}
	return push(l, lua.LFalse, lua.LString("error in error handling"))
}

func baseRawSet(l *lua.LState) int {
	t, key, value := checkTable(l), checkAny(l, 2), checkAny(l, 3)
	checkWritable(t)
	RawSet(l, t, key, value)
	return push(l, t)
}

func baseSelect(l *lua.LState) int {
	count := l.GetTop() - 1
	if s, ok := l.Get(1).(lua.LString); ok && strings.HasPrefix(string(s), "#") {
		return push(l, lua.LNumber(count))
	}
	i := checkInt(l, 1)
	if i < 0 {
		i += count + 1
	}
	if i < 1 {
		ArgError(l, 1, "index out of range")
	}
	return max(count-i+1, 0)
}

func baseToNumber(l *lua.LState) int {
	var f float64
	var ok bool
	if base := optInt(l, 2, 10); base == 10 {
		f, ok = ToNumber(checkAny(l, 1))
	} else {
		s := CheckString(l, 1)
		if base < 2 || base > 36 {
			ArgError(l, 2, "base out of range")
		}
		f, ok = parseInBase(s, base)
	}
	if !ok {
		return push(l, lua.LNil)
	}
	return push(l, lua.LNumber(f))
}

func baseToString(l *lua.LState) int {
	v := checkAny(l, 1)
	if handler := metamethod(v, "__tostring"); handler != lua.LNil {
		return push(l, call(l, handler, v))
	}
	if s, ok := ToString(v); ok {
		return push(l, lua.LString(s))
	}
	return push(l, lua.LString(v.String()))
}

func baseUnpack(l *lua.LState) int {
	t := checkTable(l)
	first, last := optInt(l, 2, 1), optInt(l, 3, t.Len())
	if last-first+1+l.GetTop() > maxValues {
		Errorf(l, "too many results to unpack")
	}
	for i := first; i <= last; i++ {
		l.Push(Index(t, i))
	}
	return max(last-first+1, 0)
}
