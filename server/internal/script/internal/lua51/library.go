package lua51

import lua "github.com/yuin/gopher-lua"

type library struct{ globals, globalsMetatable, stringMetatable *lua.LTable }

type coroutine struct{ stop func() }

func standardLibrary() *library {
	l := lua.NewState()
	std := &library{newTable(), newTable(), l.GetMetatable(lua.LString("")).(*lua.LTable)}
	for _, name := range []string{"assert", "error", "ipairs", "pairs", "next", "select", "tonumber", "tostring", "type", "unpack", "rawget", "rawequal", "setmetatable", "string", "table", "math"} {
		std.globals.RawSetString(name, l.GetGlobal(name))
	}
	std.globals.RawSetString("pcall", goFunction(func(l *lua.LState) int {
		if failure := protectedCall(l); failure != nil {
			return push(l, lua.LFalse, failure.Value)
		}
		l.Insert(lua.LTrue, 1)
		return l.GetTop()
	}))
	std.globalsMetatable.RawSetString("__index", goFunction(undefinedGlobal))
	return std
}
