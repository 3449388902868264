package script

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/posydb/posy/server/internal/resp"
	"github.com/posydb/posy/server/internal/script/internal/lua51"
)

// maxNesting is the depth of tables at which Redis gives up.
const maxNesting = 7995

// An encoder writes a Lua value as a reply. It runs no metamethods.
type encoder struct {
	runner *Runner
	out    *resp.Writer
	end    int // the length of out past which it stops

	// Once a table was nested too deeply, no other is entered: one that holds
	// itself twice would take forever.
	tooDeep bool
}

func (e *encoder) value(v lua.LValue, depth int) {
	switch v := v.(type) {
	case lua.LString:
		e.out.BulkString(string(v))
	case lua.LNumber:
		e.out.Int64(truncate(float64(v)))
	case lua.LBool:
		e.boolean(bool(v))
	case *lua.LTable:
		e.table(lua51.Contents(v), depth)
	default:
		e.out.Null()
	}
}

// truncate converts as x86-64 does, where Go leaves the result open.
func truncate(f float64) int64 {
	if math.Abs(f) < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

func (e *encoder) boolean(b bool) {
	switch {
	case e.runner.protocol == 3:
		e.out.Bool(b)
	case b:
		e.out.Int(1)
	default:
		e.out.Null()
	}
}

func (e *encoder) table(t *lua.LTable, depth int) {
	if e.tooDeep = e.tooDeep || depth >= maxNesting; e.tooDeep {
		e.runner.replyError(e.out, "ERR reached lua stack limit", false)
		return
	}
	if e.scalar(t) {
		return
	}
	if pairs, ok := t.RawGetString("map").(*lua.LTable); ok {
		e.entries(lua51.Contents(pairs), true, depth+1)
		return
	}
	if members, ok := t.RawGetString("set").(*lua.LTable); ok {
		e.entries(lua51.Contents(members), false, depth+1)
		return
	}
	n := 0
	for t.RawGetInt(n+1) != lua.LNil {
		n++
	}
	e.out.Array(n)
	for i := 1; i <= n && !e.full(); i++ {
		e.value(t.RawGetInt(i), depth+1)
	}
}

// scalar writes a table that stands for a single value, if t is one.
func (e *encoder) scalar(t *lua.LTable) bool {
	if text, ok := t.RawGetString("err").(lua.LString); ok {
		e.runner.replyError(e.out, strings.TrimRight(beforeNUL(string(text)), "\r\n"), isCounted(t))
		return true
	}
	if text, ok := t.RawGetString("ok").(lua.LString); ok {
		e.out.Status(beforeNUL(string(text)))
		return true
	}
	if f, ok := t.RawGetString("double").(lua.LNumber); ok {
		e.out.Double(float64(f))
		return true
	}
	if digits, ok := t.RawGetString("big_number").(lua.LString); ok {
		e.out.BigNumber(strings.ReplaceAll(strings.ReplaceAll(string(digits), "\r", " "), "\n", " "))
		return true
	}
	if verbatim, ok := t.RawGetString("verbatim_string").(*lua.LTable); ok {
		format, hasFormat := verbatim.RawGetString("format").(lua.LString)
		text, hasText := verbatim.RawGetString("string").(lua.LString)
		if hasFormat && hasText {
			e.out.Verbatim((beforeNUL(string(format)) + "   ")[:formatLength], string(text))
			return true
		}
	}
	return false
}

// entries writes a table as a map, or its keys alone as a set.
func (e *encoder) entries(t *lua.LTable, withValues bool, depth int) {
	n := 0
	for range lua51.Entries(t, lua.LNil) {
		n++
	}
	if withValues {
		e.out.Map(n)
	} else {
		e.out.Set(n)
	}
	for key, value := range lua51.Entries(t, lua.LNil) {
		if e.full() {
			return
		}
		e.value(key, depth)
		if withValues {
			e.value(value, depth)
		}
	}
}

func (e *encoder) full() bool { return e.out.Overflowed() || e.out.Len() > e.end }
