package lua51

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

const (
	maxFrames      = 20000 // as in Lua 5.1
	maxNesting     = 200   // as in Lua 5.1
	maxValues      = 8000  // that a library function may return, as in Redis
	maxRegisters   = 1 << 19
	maxIdleThreads = 4
)

// takeThread returns an empty thread. Every protected call has its own, which
// is dropped if the call fails: unwinding one would detach the closures of the
// surviving frames from their variables.
func (s *State) takeThread() *lua.LState {
	if n := len(s.idle) - 1; n >= 0 {
		thread := s.idle[n]
		s.idle[n], s.idle = nil, s.idle[:n]
		return thread
	}
	thread := lua.NewState(lua.Options{
		SkipOpenLibs:        true,
		CallStackSize:       maxFrames,
		MinimizeStackMemory: true,
		RegistrySize:        128,
		RegistryGrowStep:    8192,
		RegistryMaxSize:     maxRegisters,
	})
	thread.G, thread.Env, thread.Panic = s.G, s.Env, throwReworded
	thread.SetContext(&s.control)
	return thread
}

func (s *State) releaseThread(thread *lua.LState) {
	if len(s.idle) < maxIdleThreads {
		thread.SetTop(0)
		s.idle = append(s.idle, thread)
	}
}

// protect calls the function at the bottom of a thread with the values above it.
func protect(thread *lua.LState, results int) (failure *Failure) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = failureOf(thread, cause)
		}
	}()
	thread.Call(thread.GetTop()-1, results)
	return nil
}

func failureOf(thread *lua.LState, cause any) *Failure {
	f, _ := innermostLuaFrame(thread)
	if err, ok := cause.(*lua.ApiError); ok {
		return &Failure{Value: err.Object, Line: f.line()}
	}
	if cause == "lua callstack overflow" {
		cause = "stack overflow"
	}
	return &Failure{Value: lua.LString(f.position() + fmt.Sprint(cause)), Line: f.line()}
}

// protectedCall calls the function at index 1 of l with the values above it,
// and leaves only the results.
func protectedCall(l *lua.LState) *Failure {
	s := stateOf(l)
	nesting, frames := s.run.nesting, s.run.frames
	if nesting >= maxNesting {
		return &Failure{Value: lua.LString("C stack overflow")}
	}
	total := frames + depth(l)
	if total > maxFrames {
		return &Failure{Value: lua.LString("stack overflow")}
	}
	s.run.nesting, s.run.frames = nesting+1, total
	thread := s.takeThread()
	l.XMoveTo(thread, l.GetTop())
	failure := protect(thread, lua.MultRet)
	s.run.nesting, s.run.frames = nesting, frames
	if failure != nil {
		CheckInterrupt(l)
		return failure
	}
	thread.XMoveTo(l, thread.GetTop())
	s.releaseThread(thread)
	return nil
}

// call calls a function on behalf of a library function, and returns its first result.
func call(l *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	l.Push(fn)
	for _, arg := range args {
		l.Push(arg)
	}
	return callPushed(l, len(args))
}

func callPushed(l *lua.LState, args int) lua.LValue {
	CheckInterrupt(l)
	run := &stateOf(l).run
	if run.nesting >= maxNesting {
		throw(lua.LString("C stack overflow"))
	}
	run.nesting++
	l.Call(args, 1)
	run.nesting--
	result := l.Get(-1)
	l.Pop(1)
	return result
}

// push makes values the results of a Go function.
func push(l *lua.LState, values ...lua.LValue) int {
	for _, v := range values {
		l.Push(v)
	}
	return len(values)
}
