package lua51

import (
	"bytes"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Program is a compiled script. Any number of states may run it at once.
type Program struct{ proto *lua.FunctionProto }

// Compile compiles a script. Errors are prefixed with chunkName and a line.
func Compile(source []byte, chunkName string) (*Program, error) {
	chunk, err := parse.Parse(bytes.NewReader(source), chunkName)
	if err != nil {
		return nil, err
	}
	proto, err := lua.Compile(chunk, chunkName)
	if err != nil {
		return nil, err
	}
	finish(proto)
	return &Program{proto}, nil
}

func finish(p *lua.FunctionProto) {
	p.Constants = append(p.Constants, &lua.LUserData{Value: make([][]variable, len(p.Code))})
	for _, inner := range p.FunctionPrototypes {
		finish(inner)
	}
}
