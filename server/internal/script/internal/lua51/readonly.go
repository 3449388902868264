package lua51

import lua "github.com/yuin/gopher-lua"

const readOnlyMessage = "Attempt to modify a readonly table"

// refuseWrite is the __newindex of read-only tables. Scripts cannot reach it,
// so it also tells those tables from all others.
var refuseWrite = goFunction(func(l *lua.LState) int {
	Errorf(l, readOnlyMessage)
	return 0
})

func goFunction(fn lua.LGFunction) *lua.LFunction { return &lua.LFunction{IsG: true, GFunction: fn} }

func newTable() *lua.LTable { return &lua.LTable{Metatable: lua.LNil} }

// readOnly returns an empty table that shows contents and refuses writes.
func readOnly(contents *lua.LTable) *lua.LTable {
	metatable := newTable()
	metatable.RawSetString("__index", contents)
	metatable.RawSetString("__newindex", refuseWrite)
	return &lua.LTable{Metatable: metatable}
}

// ReadOnly returns a view of t through which scripts can change neither it nor
// the tables in it, which it replaces with views. They must not form a cycle.
func ReadOnly(t *lua.LTable) *lua.LTable {
	if Contents(t) != t {
		return t
	}
	t.ForEach(func(key, value lua.LValue) {
		if inner, ok := value.(*lua.LTable); ok {
			t.RawSet(key, ReadOnly(inner))
		}
	})
	return readOnly(t)
}

// Contents returns the table to read t's entries from: t itself, unless it is
// a read-only view. The result must not be changed or handed to a script.
func Contents(t *lua.LTable) *lua.LTable {
	if metatable, ok := t.Metatable.(*lua.LTable); ok && metatable.RawGetString("__newindex") == refuseWrite {
		return metatable.RawGetString("__index").(*lua.LTable)
	}
	return t
}

func checkWritable(t *lua.LTable) {
	if Contents(t) != t {
		throw(lua.LString(readOnlyMessage))
	}
}

func undefinedGlobal(l *lua.LState) int {
	name, ok := ToString(l.Get(2))
	if !ok {
		Errorf(l, "Second argument to luaProtectedTableError must be a string or number")
	}
	Errorf(l, "Script attempted to access nonexistent global variable '%s'", name)
	return 0
}
