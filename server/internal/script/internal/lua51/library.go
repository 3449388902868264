package lua51

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// library is the standard library. Nothing can change it, so all states share one.
type library struct {
	globals          *lua.LTable
	globalsMetatable *lua.LTable
	stringMetatable  *lua.LTable
}

type functions map[string]lua.LGFunction

func (fs functions) table() *lua.LTable {
	t := newTable()
	for _, name := range slices.Sorted(maps.Keys(fs)) {
		t.RawSetString(name, goFunction(fs[name]))
	}
	return t
}

var standardLibrary = sync.OnceValue(func() *library {
	strings, start := stringFunctions().table(), time.Now()
	globals := baseFunctions().table()
	globals.RawSetString("_VERSION", lua.LString("Lua 5.1"))
	globals.RawSetString("pairs", iteration(globals.RawGetString("next"), lua.LNil))
	globals.RawSetString("ipairs", iteration(goFunction(nextItem), lua.LNumber(0)))
	globals.RawSetString("string", readOnly(strings))
	globals.RawSetString("table", readOnly(tableFunctions().table()))
	globals.RawSetString("math", readOnly(mathLibrary()))
	globals.RawSetString("coroutine", readOnly(coroutineFunctions().table()))
	globals.RawSetString("os", readOnly(functions{"clock": func(l *lua.LState) int {
		return push(l, lua.LNumber(time.Since(start).Seconds()))
	}}.table()))

	// The virtual machine asks the metatable before it coerces a string itself.
	stringMetatable := newTable()
	for event, apply := range map[string]func(a, b float64) float64{
		"__add": func(a, b float64) float64 { return a + b },
		"__sub": func(a, b float64) float64 { return a - b },
		"__mul": func(a, b float64) float64 { return a * b },
		"__div": func(a, b float64) float64 { return a / b },
		"__unm": func(a, _ float64) float64 { return -a },
		"__pow": math.Pow,
	} {
		stringMetatable.RawSetString(event, arithmetic(event, apply))
	}
	stringMetatable.RawSetString("__index", strings)
	visible := newTable()
	visible.RawSetString("__index", globals.RawGetString("string"))
	stringMetatable.RawSetString("__metatable", readOnly(visible))

	globalsMetatable := functions{"__index": undefinedGlobal}.table()
	return &library{globals, globalsMetatable, stringMetatable}
})
