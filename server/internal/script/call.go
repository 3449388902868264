package script

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/posydb/posy/server/internal/resp"
)

// call is redis.call, which raises a command's error.
func (r *Runner) call(L *lua.LState) int {
	reply, failed := r.command(L)
	if failed {
		L.Error(reply, 0)
	}
	return result(L, reply)
}

// pcall is redis.pcall, which returns a command's error.
func (r *Runner) pcall(L *lua.LState) int {
	reply, _ := r.command(L)
	return result(L, reply)
}

// aclCheckCmd allows every command, since the one user may do everything.
func (r *Runner) aclCheckCmd(L *lua.LState) int {
	if err := r.readRequest(L); err != nil {
		return raise(L, err.Error())
	}
	switch known, arityOK := r.server.Recognize(r.args); {
	case !known:
		return raise(L, "ERR Invalid command passed to redis.acl_check_cmd()")
	case !arityOK:
		return raise(L, "ERR Wrong number of args for redis.acl_check_cmd()")
	}
	return result(L, lua.LTrue)
}

func (r *Runner) command(L *lua.LState) (reply lua.LValue, failed bool) {
	if err := r.readRequest(L); err != nil {
		return errorTable(L, err.Error()), true
	}
	parsed, _, err := resp.ParseValue(r.server.Call(r.args, r.protocol))
	if err != nil {
		return errorTable(L, "ERR "+err.Error()), true
	}
	return decode(L, &parsed), parsed.Kind == resp.KindError
}

// readRequest makes r.args of a Lua function's arguments.
func (r *Runner) readRequest(L *lua.LState) error {
	n := L.GetTop()
	if n == 0 {
		return Error("ERR Please specify at least one argument for this redis lib call")
	}
	r.args, r.argBytes = r.args[:0], r.argBytes[:0]
	for i := 1; i <= n; i++ {
		start := len(r.argBytes)
		switch arg := L.Get(i).(type) {
		case lua.LString:
			if len(arg) > maxRequest-start {
				return Error("ERR the command's arguments are larger than 1 GB")
			}
			r.argBytes = append(r.argBytes, arg...)
		case lua.LNumber:
			r.argBytes = appendNumber(r.argBytes, float64(arg))
		default:
			return Error("ERR Lua redis lib command arguments must be strings or integers")
		}
		// If the buffer grows, earlier arguments stay good in the old one.
		end := len(r.argBytes)
		r.args = append(r.args, r.argBytes[start:end:end])
	}
	return nil
}

// maxRequest bounds a request, in which one string may be repeated at no cost to
// the script.
const maxRequest = 1 << 30

// appendNumber keeps all of a number's digits, where tostring would keep 14.
func appendNumber(dst []byte, f float64) []byte {
	switch {
	case f == 0: // -0 too
		return append(dst, '0')
	case math.IsNaN(f):
		return append(dst, "nan"...)
	}
	return resp.AppendFloat(dst, f)
}
