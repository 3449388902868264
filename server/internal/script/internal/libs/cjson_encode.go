package libs

import (
	"fmt"
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/posydb/posy/server/internal/script/internal/lua51"
)

// jsonEscapes holds the escape for each byte that needs one.
var jsonEscapes = func() (escapes [256]string) {
	for b := range ' ' {
		escapes[b] = fmt.Sprintf(`\u%04x`, b)
	}
	escapes[0x7f] = `\u007f`
	for i, b := range escapedBytes {
		escapes[b] = `\` + escapeLetters[i:i+1]
	}
	return escapes
}()

// JSON's short escapes, and the bytes they stand for.
const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

type jsonEncoder struct {
	*jsonCodec
	*output
	path []*lua.LTable // the tables that are open, outermost first
}

func (c *jsonCodec) encode(l *lua.LState) int {
	checkOneArgument(l)
	return pushResult(l, func(out *output) {
		e := jsonEncoder{jsonCodec: c, output: out}
		e.value(l.Get(1))
	})
}

func (e *jsonEncoder) refuse(v lua.LValue, reason string) {
	lua51.Errorf(e.l, "Cannot serialise %s: %s", v.Type(), reason)
}

func (e *jsonEncoder) value(v lua.LValue) {
	switch v := v.(type) {
	case lua.LString:
		e.string(string(v))
	case lua.LNumber:
		e.number(float64(v))
	case lua.LBool:
		e.write(v.String())
	case *lua.LTable:
		e.table(v, len(e.path), func() { e.nested(lua51.Contents(v)) })
	default:
		if v != lua.LNil && v != e.null {
			e.refuse(v, "type not supported")
		}
		e.write("null")
	}
}

func (e *jsonEncoder) string(s string) {
	e.write(`"`)
	start := 0
	for i := range len(s) {
		if escape := jsonEscapes[s[i]]; escape != "" {
			e.write(s[start:i])
			e.write(escape)
			start = i + 1
		}
	}
	e.write(s[start:])
	e.write(`"`)
}

func (e *jsonEncoder) number(f float64) {
	switch {
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		var digits [32]byte
		e.writeBytes(strconv.AppendFloat(digits[:0], f, 'g', e.precision, 64)...)
	case e.encodeInvalid == off:
		e.refuse(lua.LNumber(f), "must not be NaN or Inf")
	case e.encodeInvalid == asNull:
		e.write("null")
	case f > 0:
		e.write("inf")
	case f < 0:
		e.write("-inf")
	default:
		e.write("nan")
	}
}

func (e *jsonEncoder) nested(t *lua.LTable) {
	depth, limit := len(e.path), min(e.encodeDepth, maxSlots-3)
	// A cycle would reach the limit, after encoding its tables many times.
	// It soon shows as a table that is also halfway along the path.
	if depth >= limit || depth > 0 && e.path[depth/2] == t {
		lua51.Errorf(e.l, "Cannot serialise, excessive nesting (%d)", limit+1)
	}
	e.path = append(e.path, t)
	if length, ok := e.arrayLength(t); ok {
		e.array(t, length)
	} else {
		e.object(t)
	}
	e.path = e.path[:depth]
}

// arrayLength reports whether t encodes as an array, and of what length.
func (e *jsonEncoder) arrayLength(t *lua.LTable) (int, bool) {
	if metatable, ok := t.Metatable.(*lua.LTable); ok && lua.LVAsBool(lua51.Contents(metatable).RawGetString(arrayMark)) {
		return t.Len(), true
	}
	count, length := shape(t)
	if e.sparseRatio > 0 && length > e.sparseSafe && int64(length) > int64(count)*int64(e.sparseRatio) {
		if e.sparseAsObject == off {
			e.refuse(t, "excessively sparse array")
		}
		return 0, false
	}
	if gaps := int64(length - count); gaps > 0 {
		lua51.CheckSize(e.l, int(min(gaps*int64(len("null,")), math.MaxInt32)))
	}
	return length, length > 0
}

func (e *jsonEncoder) array(t *lua.LTable, length int) {
	e.write("[")
	for i := range length {
		if i > 0 {
			e.write(",")
		}
		e.value(lua51.Index(t, i+1))
	}
	e.write("]")
}

func (e *jsonEncoder) object(t *lua.LTable) {
	e.write("{")
	separator := ""
	for key, value := range lua51.Entries(t, lua.LNil) {
		e.write(separator)
		separator = ","
		switch key := key.(type) {
		case lua.LString:
			e.string(string(key))
		case lua.LNumber:
			e.write(`"`)
			e.number(float64(key))
			e.write(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.write(":")
		e.value(value)
	}
	e.write("}")
}
