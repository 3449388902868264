package lua51

import (
	"context"
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// maxCoroutines bounds the coroutines that one run has started and not finished.
const maxCoroutines = 10000

// coroutine runs on a Go coroutine, which Run stops if the script abandons it.
// gopher-lua's own miscount the results of yield and lose a yield in a tail call.
type coroutine struct {
	handle  *lua.LState // the script's value for it
	body    *lua.LFunction
	status  string
	thread  *lua.LState // nil until it starts
	failure *Failure
	resume  func() (struct{}, bool)
	yield   func(struct{}) bool
	stop    func()
}

// handleContext leads from a handle, which never runs, to its coroutine.
type handleContext struct {
	context.Context
	coroutine *coroutine
}

func coroutineFunctions() functions {
	return functions{
		"create":  func(l *lua.LState) int { return push(l, newCoroutine(l).handle) },
		"resume":  coroutineResume,
		"running": coroutineRunning,
		"status":  func(l *lua.LState) int { return push(l, lua.LString(checkCoroutine(l).status)) },
		"wrap":    coroutineWrap,
		"yield":   coroutineYield,
	}
}

func newCoroutine(l *lua.LState) *coroutine {
	body, ok := l.Get(1).(*lua.LFunction)
	if !ok || body.IsG {
		ArgError(l, 1, "Lua function expected")
	}
	c := &coroutine{handle: &lua.LState{}, body: body, status: "suspended"}
	c.handle.SetContext(handleContext{context.Background(), c})
	return c
}

func checkCoroutine(l *lua.LState) *coroutine {
	handle, ok := l.Get(1).(*lua.LState)
	if !ok {
		ArgError(l, 1, "coroutine expected")
	}
	return handle.Context().(handleContext).coroutine
}

func (c *coroutine) start(s *State) {
	if s.run.coroutines == nil {
		s.run.coroutines = map[*coroutine]struct{}{}
	}
	s.run.coroutines[c] = struct{}{}
	c.thread = s.takeThread()
	c.thread.Push(c.body)
	c.resume, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		c.yield = yield
		c.failure = protect(c.thread, lua.MultRet)
	})
}

// transfer resumes c with the values in l, and replaces them with those that
// it yields or returns. If c fails, it returns the error.
func (c *coroutine) transfer(l *lua.LState) (failure lua.LValue) {
	s := stateOf(l)
	outer, nesting := s.run.running, s.run.nesting
	switch {
	case c.status != "suspended":
		return lua.LString("cannot resume " + c.status + " coroutine")
	case nesting >= maxNesting:
		return lua.LString("C stack overflow")
	case c.thread == nil && len(s.run.coroutines) >= maxCoroutines:
		return lua.LString("too many unfinished coroutines")
	case s.run.frames+depth(l) > maxFrames:
		return lua.LString("stack overflow")
	case c.thread == nil:
		c.start(s)
	}
	if outer != nil {
		outer.status = "normal"
		defer func() { outer.status = "running" }()
	}
	frames := s.run.frames
	l.XMoveTo(c.thread, l.GetTop())
	c.status, s.run.running, s.run.nesting, s.run.frames = "running", c, nesting+1, frames+depth(l)
	_, yielded := c.resume()
	c.status, s.run.running, s.run.nesting, s.run.frames = "suspended", outer, nesting, frames
	thread := c.thread
	if !yielded {
		c.status, c.thread = "dead", nil
		delete(s.run.coroutines, c)
	}
	if c.failure != nil {
		CheckInterrupt(l)
		return c.failure.Value
	}
	thread.XMoveTo(l, thread.GetTop())
	if !yielded {
		s.releaseThread(thread)
	}
	return nil
}

func coroutineResume(l *lua.LState) int {
	c := checkCoroutine(l)
	l.Remove(1)
	if failure := c.transfer(l); failure != nil {
		return push(l, lua.LFalse, failure)
	}
	l.Insert(lua.LTrue, 1)
	return l.GetTop()
}

func coroutineWrap(l *lua.LState) int {
	c := newCoroutine(l)
	return push(l, goFunction(func(l *lua.LState) int {
		if failure := c.transfer(l); failure != nil {
			throwAt(l, failure, 1)
		}
		return l.GetTop()
	}))
}

func coroutineYield(l *lua.LState) int {
	c := stateOf(l).run.running
	if c == nil || c.thread != l {
		throw(lua.LString("attempt to yield across metamethod/C-call boundary"))
	}
	if !c.yield(struct{}{}) {
		throw(lua.LNil) // abandoned; nothing on this thread can catch it
	}
	return l.GetTop()
}

func coroutineRunning(l *lua.LState) int {
	if c := stateOf(l).run.running; c != nil {
		return push(l, c.handle)
	}
	return push(l, lua.LNil)
}
