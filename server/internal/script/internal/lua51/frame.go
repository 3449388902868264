package lua51

import (
	"reflect"
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

// frame is a call in progress. gopher-lua does not export a call's program
// counter or depth, so this file reads them by reflection.
type frame struct {
	fn *lua.LFunction
	pc int // of the instruction being run
}

var currentFrameField, _ = reflect.TypeFor[lua.LState]().FieldByName("currentFrame")

func currentFrame(l *lua.LState) reflect.Value {
	return reflect.ValueOf(l).Elem().FieldByIndex(currentFrameField.Index).Elem()
}

var depthField, _ = currentFrameField.Type.Elem().FieldByName("Idx")

// depth counts the calls in progress on a running thread.
func depth(l *lua.LState) int { return int(currentFrame(l).FieldByIndex(depthField.Index).Int()) + 1 }

// frameAt returns the call that is level calls out from the running one. As in
// Lua 5.1 a tail call counts as a level, about which nothing is known.
func frameAt(l *lua.LState, level int) (f frame, ok bool) {
	raw, left := currentFrame(l), level
	for ; left > 0 && raw.IsValid(); raw = raw.FieldByName("Parent").Elem() {
		left -= 1 + int(raw.FieldByName("TailCall").Int())
	}
	if left < 0 || !raw.IsValid() {
		return frame{}, left < 0
	}
	debug, _ := l.GetStack(level)
	fn, _ := l.GetInfo("f", debug, lua.LNil)
	return frame{fn.(*lua.LFunction), max(int(raw.FieldByName("Pc").Int())-1, 0)}, true
}

func innermostLuaFrame(l *lua.LState) (frame, bool) {
	for level := 0; ; level++ {
		if f, ok := frameAt(l, level); !ok || f.isLua() {
			return f, ok
		}
	}
}

// caller returns the frame that called the running Go function.
func caller(l *lua.LState) frame {
	f, _ := frameAt(l, 1)
	return f
}

func (f frame) isLua() bool { return f.fn != nil && !f.fn.IsG }

func (f frame) line() int {
	if !f.isLua() {
		return 0
	}
	return f.fn.Proto.DbgSourcePositions[f.pc]
}

// position returns the prefix of an error raised in the frame.
func (f frame) position() string {
	if !f.isLua() {
		return ""
	}
	return f.fn.Proto.SourceName + ":" + strconv.Itoa(f.line()) + ": "
}

// operand returns the variable that the running instruction's nth operand came from.
func (f frame) operand(n int) variable {
	if f.isLua() {
		constants := f.fn.Proto.Constants
		if operands := constants[len(constants)-1].(*lua.LUserData).Value.([][]variable)[f.pc]; n < len(operands) {
			return operands[n]
		}
	}
	return variable{}
}

// variable is what an error message calls a value, such as local 'x'.
type variable struct{ kind, name string }
