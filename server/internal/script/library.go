package script

import (
	"context"
	"log/slog"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/posydb/posy/server/internal/script/internal/lua51"
)

const (
	logDebug = iota
	logVerbose
	logNotice
	logWarning
)

const (
	replNone = iota
	replAOF
	replReplica
	replAll
)

const errReplyArguments = "ERR wrong number or type of arguments"

// library returns the table that scripts know as redis.
func (r *Runner) library(L *lua.LState, version string) *lua.LTable {
	t := L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
		"call":          r.call,
		"pcall":         r.pcall,
		"acl_check_cmd": r.aclCheckCmd,
		"setresp":       r.setResp,
		"log":           r.log,
		"error_reply":   errorReply,
		"status_reply":  statusReply,
		"sha1hex":       sha1hex,
		"set_repl":      setRepl,

		// Redis too always replicates effects, and ignores these outside its debugger.
		"replicate_commands": func(L *lua.LState) int { return result(L, lua.LTrue) },
		"breakpoint":         func(L *lua.LState) int { return result(L, lua.LFalse) },
		"debug":              func(*lua.LState) int { return 0 },
	})
	versionNumber := 0
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		versionNumber = versionNumber<<8 | n
	}
	for name, n := range map[string]int{
		"LOG_DEBUG": logDebug, "LOG_VERBOSE": logVerbose, "LOG_NOTICE": logNotice, "LOG_WARNING": logWarning,
		"REPL_NONE": replNone, "REPL_AOF": replAOF, "REPL_SLAVE": replReplica, "REPL_REPLICA": replReplica, "REPL_ALL": replAll,
		"REDIS_VERSION_NUM": versionNumber,
	} {
		t.RawSetString(name, lua.LNumber(n))
	}
	t.RawSetString("REDIS_VERSION", lua.LString(version))
	return t
}

func (r *Runner) setResp(L *lua.LState) int {
	if L.GetTop() != 1 {
		return raise(L, "ERR redis.setresp() requires one argument.")
	}
	version, _ := toInteger(L.Get(1))
	if version != 2 && version != 3 {
		return raise(L, "ERR RESP version must be 2 or 3.")
	}
	r.protocol = int(version)
	return 0
}

func (r *Runner) log(L *lua.LState) int {
	const maxLine = 1 << 10
	if L.GetTop() < 2 {
		return raise(L, "ERR redis.log() requires two arguments or more.")
	}
	level, ok := toInteger(L.Get(1))
	if !ok {
		return raise(L, "ERR First argument must be a number (log level).")
	}
	if level < logDebug || level > logWarning {
		return raise(L, "ERR Invalid log level.")
	}
	var words []string
	for i, room := 2, maxLine; i <= L.GetTop() && room > 0; i++ {
		if word, ok := lua51.ToString(L.Get(i)); ok {
			words = append(words, word[:min(len(word), room)])
			room -= len(word) + 1
		}
	}
	levels := [...]slog.Level{logDebug: slog.LevelDebug, logVerbose: slog.LevelInfo - 2, logNotice: slog.LevelInfo, logWarning: slog.LevelWarn}
	// Handlers quote an attribute, where some leave a message as it is.
	r.logger.Log(context.Background(), levels[level], "a script logged", "text", strings.Join(words, " "))
	return 0
}

// setRepl only checks its argument, since there is nothing to replicate to.
func setRepl(L *lua.LState) int {
	if L.GetTop() != 1 {
		return raise(L, "ERR redis.set_repl() requires one argument.")
	}
	if targets, _ := toInteger(L.Get(1)); targets&^replAll != 0 {
		return raise(L, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	}
	return 0
}

// errorReply takes the first word for the code, unless it is the only one.
func errorReply(L *lua.LState) int {
	text, ok := L.Get(1).(lua.LString)
	if !ok || L.GetTop() != 1 {
		return result(L, errorTable(L, errReplyArguments))
	}
	code, message, found := strings.Cut(strings.TrimPrefix(beforeNUL(string(text)), "-"), " ")
	if !found {
		code, message = "ERR", code
	}
	return result(L, errorTable(L, code+" "+strings.Trim(message, "\r\n")))
}

func statusReply(L *lua.LState) int {
	text, ok := L.Get(1).(lua.LString)
	if !ok || L.GetTop() != 1 {
		return result(L, errorTable(L, errReplyArguments))
	}
	return result(L, wrap(L, "ok", text))
}

func sha1hex(L *lua.LState) int {
	if L.GetTop() != 1 {
		return raise(L, "ERR wrong number of arguments")
	}
	text, _ := lua51.ToString(L.Get(1))
	return result(L, lua.LString(sha1Hex([]byte(text))))
}

// toInteger converts a number, or a string that holds one. Anything else gives 0.
func toInteger(v lua.LValue) (n int64, ok bool) {
	f, ok := lua51.ToNumber(v)
	if !ok {
		return 0, false
	}
	return truncate(f), true
}

func errorTable(L *lua.LState, text string) *lua.LTable { return wrap(L, "err", lua.LString(text)) }

// result ends a Lua function with one value.
func result(L *lua.LState, v lua.LValue) int {
	L.Push(v)
	return 1
}

// raise ends a Lua function with an error reply.
func raise(L *lua.LState, text string) int {
	L.Error(errorTable(L, text), 0)
	return 0
}
