package lua51

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func throw(v lua.LValue) { panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: v}) }

// Errorf raises an error from a Go function, prefixed with its caller's position.
func Errorf(l *lua.LState, format string, args ...any) {
	throw(lua.LString(caller(l).position() + fmt.Sprintf(format, args...)))
}

// misuse words the error for an operation on a value of the wrong type.
func misuse(action string, v variable, typeName string) string {
	if v.kind == "" {
		return fmt.Sprintf("attempt to %s a %s value", action, typeName)
	}
	return fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, v.kind, v.name, typeName)
}

const arithmeticAction = "perform arithmetic on"

// throwReworded raises the error on top of the stack, in Lua 5.1's words if
// the virtual machine made it.
func throwReworded(l *lua.LState) {
	v := l.Get(-1)
	text, ok := v.(lua.LString)
	if !ok {
		throw(v)
	}
	inner, _ := innermostLuaFrame(l)
	prefix := inner.position()
	if prefix == "" {
		prefix = " "
	}
	message, ok := strings.CutPrefix(string(text), prefix)
	if !ok {
		throw(v)
	}
	running, _ := frameAt(l, 0)
	if reworded := reword(l, running, message); reworded != "" {
		throw(lua.LString(running.position() + reworded))
	}
	throw(lua.LString(inner.position() + message))
}

// reword translates one of the virtual machine's messages, or returns "".
func reword(l *lua.LState, f frame, message string) string {
	var instruction uint32
	if f.isLua() {
		instruction = f.fn.Proto.Code[f.pc]
	}
	registerA, registerB := int(instruction>>18&0xff), int(instruction&0x1ff)
	typeIn := func(register int) string {
		if v := l.Get(register + 1); v != nil {
			return v.Type().String()
		}
		return "nil"
	}
	if rest, ok := strings.CutPrefix(message, "attempt to index a non-table object("); ok {
		typeName, _, _ := strings.Cut(rest, ")")
		if instruction>>26 == uint32(lua.OP_SELF) {
			return misuse("index", f.operand(1), typeName)
		}
		return misuse("index", f.operand(0), typeName)
	}
	switch words := strings.SplitN(message, " ", 9); {
	case len(words) == 8 && strings.HasPrefix(message, "cannot perform "):
		if words[5] != "number" {
			return misuse(arithmeticAction, f.operand(0), words[5])
		}
		return misuse(arithmeticAction, f.operand(1), words[7])
	case len(words) == 6 && strings.HasPrefix(message, "attempt to compare "):
		if words[3] == words[5] {
			return "attempt to compare two " + words[3] + " values"
		}
		return message
	}
	switch message {
	case "attempt to call a non-function object":
		return misuse("call", f.operand(0), typeIn(registerA))
	case "__unm undefined":
		return misuse(arithmeticAction, f.operand(0), typeIn(registerB))
	case "__len undefined":
		return misuse("get length of", f.operand(0), typeIn(registerB))
	case "too many recursions in gettable":
		return "loop in gettable"
	case "too many recursions in settable":
		return "loop in settable"
	case "registry overflow":
		return "stack overflow"
	}
	return ""
}
