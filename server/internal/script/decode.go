package script

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/posydb/posy/server/internal/resp"
	"github.com/posydb/posy/server/internal/script/internal/lua51"
)

const (
	// formatLength is the length of a verbatim string's format, such as "txt".
	formatLength = 3
	// countedField marks the table of an error that INFO has counted. The name is
	// Redis's, and scripts can see it.
	countedField = "ignore_error_stats_update"
)

// decode makes a Lua value of a command's reply.
func decode(l *lua.LState, reply *resp.Value) lua.LValue {
	switch reply.Kind {
	case resp.KindInt:
		return lua.LNumber(reply.Int)
	case resp.KindBulk:
		return lua.LString(reply.Text)
	case resp.KindNullBulk, resp.KindNullArray:
		return lua.LFalse
	case resp.KindBool:
		return lua.LBool(reply.Int != 0)
	case resp.KindStatus:
		return wrap(l, "ok", lua.LString(reply.Text))
	case resp.KindError:
		t := wrap(l, "err", lua.LString(reply.Text))
		t.RawSetString(countedField, lua.LTrue)
		return t
	case resp.KindDouble:
		f, _ := resp.ParseFloat(reply.Text)
		return wrap(l, "double", lua.LNumber(f))
	case resp.KindBigNumber:
		return wrap(l, "big_number", lua.LString(reply.Text))
	case resp.KindVerbatim:
		t := wrap(l, "format", lua.LString(reply.Text[:formatLength]))
		t.RawSetString("string", lua.LString(reply.Text[formatLength+1:]))
		return wrap(l, "verbatim_string", t)
	case resp.KindArray, resp.KindPush:
		t := l.CreateTable(len(reply.Items), 0)
		for i := range reply.Items {
			t.RawSetInt(i+1, decode(l, &reply.Items[i]))
		}
		return t
	case resp.KindSet:
		t := l.CreateTable(0, len(reply.Items))
		for i := range reply.Items {
			lua51.RawSet(l, t, decode(l, &reply.Items[i]), lua.LTrue)
		}
		return wrap(l, "set", t)
	case resp.KindMap:
		t := l.CreateTable(0, len(reply.Items)/2)
		for i := 0; i < len(reply.Items); i += 2 {
			lua51.RawSet(l, t, decode(l, &reply.Items[i]), decode(l, &reply.Items[i+1]))
		}
		return wrap(l, "map", t)
	default:
		return lua.LNil
	}
}

// wrap returns a table of one field.
func wrap(l *lua.LState, field string, v lua.LValue) *lua.LTable {
	t := l.CreateTable(0, 1)
	t.RawSetString(field, v)
	return t
}

func isCounted(t *lua.LTable) bool { return t.RawGetString(countedField) == lua.LTrue }
