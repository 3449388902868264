package lua51

import (
	"fmt"
	"slices"

	"github.com/yuin/gopher-lua/ast"
)

const (
	maxSyntaxLevels = 200 // as in Lua 5.1
	maxLocals       = 200 // as in Lua 5.1
	maxChainLinks   = 1000
	maxBranches     = 30000 // in one function; their labels must fit in an instruction

	// The code generator takes quadratic time over constants and chains of
	// operators, and a large buffer for each function. Work is counted in its steps.
	maxWork      = 1 << 28
	functionWork = 1 << 15

	tooComplex = "function or expression too complex"
)

// parser reads Lua 5.1 into gopher-lua's syntax tree. gopher-lua's own parser
// accepts another language, has no limits, and gives "local function f" and
// "local f = function" the same tree.
type parser struct {
	lexer
	scope  *scope
	sites  []site
	marker string // starts the string constants that stand for operators
	levels int    // of recursion
	links  int    // in the unfinished chains such as a.b.c, a+b+c and elseif
	work   int
}

// scope is what the parser knows about the function that it is in.
type scope struct {
	outer     *scope
	line      int
	locals    []string
	constants map[string]int
	variadic  bool
	loops     int
	branches  int
	closures  int
}

func (p *parser) chunk() []ast.Stmt {
	p.scope = &scope{variadic: true, constants: map[string]int{}}
	p.advance()
	body := p.block()
	p.expect(endOfSource)
	return body
}

func (p *parser) accept(kind string) bool {
	if p.token.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail("'" + kind + "' expected")
	}
}

func (p *parser) expectClosing(kind, opening string, line int) {
	if p.token.kind != kind && line != p.line {
		p.fail(fmt.Sprintf("'%s' expected (to close '%s' at line %d)", kind, opening, line))
	}
	p.expect(kind)
}

func (p *parser) name() string {
	name := p.token.text
	p.expect(nameToken)
	return name
}

func (p *parser) enter() {
	if p.levels++; p.levels >= maxSyntaxLevels-1 {
		panic(syntaxError{p.line, "chunk has too many syntax levels"})
	}
}

func (p *parser) leave() { p.levels-- }

func (p *parser) spend(work int) {
	if p.work += work; p.work > maxWork || p.links > maxChainLinks || p.scope.branches > maxBranches {
		p.fail(tooComplex)
	}
}

func (p *parser) addLink() {
	p.links++
	p.spend(p.links)
}

func (p *parser) addBranch() {
	p.scope.branches++
	p.spend(1)
}

func (p *parser) addConstant(text string) {
	index, ok := p.scope.constants[text]
	if !ok {
		index = len(p.scope.constants)
		p.scope.constants[text] = index
	}
	p.spend(index)
}

func (p *parser) declare(names ...string) {
	if p.scope.locals = append(p.scope.locals, names...); len(p.scope.locals) > maxLocals {
		function := "main function"
		if p.scope.outer != nil {
			function = fmt.Sprint("function at line ", p.scope.line)
		}
		panic(syntaxError{p.line, fmt.Sprintf("%s has more than %d local variables", function, maxLocals)})
	}
}

func (p *parser) resolve(name string) variable {
	kind := "local"
	for s := p.scope; s != nil; s, kind = s.outer, "upvalue" {
		if p.spend(len(s.locals)); slices.Contains(s.locals, name) {
			return variable{kind, name}
		}
	}
	p.addConstant(name)
	return variable{"global", name}
}

// at gives a node a site at the last token read, with the names of its operands.
func at[Node ast.PositionHolder](p *parser, node Node, operands ...ast.Expr) Node {
	s := site{line: p.lastLine}
	for _, operand := range operands {
		s.operands = append(s.operands, p.site(operand).name)
	}
	node.SetLine(len(p.sites))
	node.SetLastLine(len(p.sites))
	p.sites = append(p.sites, s)
	return node
}

func (p *parser) site(node ast.PositionHolder) *site { return &p.sites[node.Line()] }
