package libs

import (
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/posydb/posy/server/internal/script/internal/lua51"
)

// arrayMark is the metatable field that makes a table encode as an array.
const arrayMark = "__is_cjson_array"

// A setting is the value of an option that is not a number.
type setting string

const (
	off    setting = "off"
	on     setting = "on"
	asNull setting = "null"
)

// A jsonCodec is one instance of cjson, with its options.
type jsonCodec struct {
	null           *lua.LUserData
	arrayMetatable *lua.LTable

	encodeDepth, decodeDepth     int
	precision                    int
	sparseAsObject               setting
	sparseRatio, sparseSafe      int
	encodeInvalid, decodeInvalid setting
	markArrays                   setting
	keepBuffer                   setting // only reported: results do not depend on it
}

// CJSON returns the cjson library. Its options last as long as the table.
func CJSON(l *lua.LState) *lua.LTable {
	null := l.NewUserData()
	metatable := l.CreateTable(0, 2)
	metatable.RawSetString("__metatable", lua.LFalse) // every script on the state shares null
	metatable.RawSetString("__tostring", l.NewFunction(func(l *lua.LState) int {
		l.Push(lua.LString("userdata: (nil)"))
		return 1
	}))
	null.Metatable = metatable
	return newCJSON(l, null)
}

func newCJSON(l *lua.LState, null *lua.LUserData) *lua.LTable {
	marked := l.CreateTable(0, 1)
	marked.RawSetString(arrayMark, lua.LTrue)
	c := &jsonCodec{
		null: null, arrayMetatable: lua51.ReadOnly(marked),
		encodeDepth: 1000, decodeDepth: 1000, precision: 14,
		sparseAsObject: off, sparseRatio: 2, sparseSafe: 10,
		encodeInvalid: off, decodeInvalid: on, markArrays: off, keepBuffer: on,
	}
	library := newLibrary(l, map[string]lua.LGFunction{
		"encode": c.encode,
		"decode": c.decode,
		"new": func(l *lua.LState) int {
			l.Push(newCJSON(l, null))
			return 1
		},
		"encode_max_depth":           configure(intOption(&c.encodeDepth, 1, math.MaxInt32)),
		"decode_max_depth":           configure(intOption(&c.decodeDepth, 1, math.MaxInt32)),
		"encode_number_precision":    configure(intOption(&c.precision, 1, 14)),
		"encode_invalid_numbers":     configure(settingOption(&c.encodeInvalid, asNull)),
		"decode_invalid_numbers":     configure(settingOption(&c.decodeInvalid)),
		"encode_keep_buffer":         configure(settingOption(&c.keepBuffer)),
		"decode_array_with_array_mt": configure(settingOption(&c.markArrays)),
		"encode_sparse_array": configure(
			settingOption(&c.sparseAsObject),
			intOption(&c.sparseRatio, 0, math.MaxInt32),
			intOption(&c.sparseSafe, 0, math.MaxInt32),
		),
	})
	library.RawSetString("null", null)
	library.RawSetString("_NAME", lua.LString("cjson"))
	library.RawSetString("_VERSION", lua.LString("2.1.0"))
	return library
}

// An option takes its value from argument n, unless that is nil, and returns
// the value that it then has.
type option func(l *lua.LState, n int) lua.LValue

// configure returns a function with one argument and one result per option.
func configure(options ...option) lua.LGFunction {
	return func(l *lua.LState) int {
		if l.GetTop() > len(options) {
			lua51.ArgError(l, len(options)+1, "found too many arguments")
		}
		l.SetTop(len(options))
		for i, apply := range options {
			l.Push(apply(l, i+1))
		}
		return len(options)
	}
}

func intOption(value *int, lowest, highest int32) option {
	return func(l *lua.LState, n int) lua.LValue {
		chosen := int32(optInt(l, n, int64(*value)))
		if chosen < lowest || chosen > highest {
			// Redis names the first argument, whichever is wrong.
			lua51.ArgError(l, 1, fmt.Sprintf("expected integer between %d and %d", lowest, highest))
		}
		*value = int(chosen)
		return lua.LNumber(chosen)
	}
}

// settingOption accepts a boolean, "on", "off" and the others.
func settingOption(value *setting, others ...setting) option {
	return func(l *lua.LState, n int) lua.LValue {
		switch l.Get(n) {
		case lua.LNil:
		case lua.LTrue:
			*value = on
		case lua.LFalse:
			*value = off
		default:
			chosen := setting(lua51.CheckString(l, n))
			if chosen != on && chosen != off && !slices.Contains(others, chosen) {
				lua51.ArgError(l, n, fmt.Sprintf("invalid option '%s'", chosen))
			}
			*value = chosen
		}
		if *value == on || *value == off {
			return lua.LBool(*value == on)
		}
		return lua.LString(*value)
	}
}

func checkOneArgument(l *lua.LState) {
	if l.GetTop() != 1 {
		lua51.ArgError(l, 1, "expected 1 argument")
	}
}
