package lua51

import (
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

const unaryPrecedence = 7

// precedence is 0 for a token that is not a binary operator.
func precedence(operator string) int {
	switch operator {
	case "or":
		return 1
	case "and":
		return 2
	case "<", "<=", ">", ">=", "==", "~=":
		return 3
	case "..":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	case "^":
		return 8
	}
	return 0
}

func (p *parser) expression() ast.Expr { return p.tighterThan(0) }

func (p *parser) expressions() []ast.Expr {
	list := []ast.Expr{p.expression()}
	for p.accept(",") {
		list = append(list, p.expression())
	}
	return list
}

// tighterThan reads an expression whose operators all have a precedence above floor.
func (p *parser) tighterThan(floor int) ast.Expr {
	p.enter()
	links := p.links
	e := p.operand()
	for precedence(p.token.kind) > floor {
		operator := p.token.kind
		p.advance()
		p.addLink()
		switch operator {
		case "..":
			operands := []ast.Expr{e, p.tighterThan(precedence(operator))}
			for p.accept("..") {
				operands = append(operands, p.tighterThan(precedence(operator)))
			}
			e = p.operate(opConcat, operands...)
		case "^":
			e = p.binary(operator, e, p.tighterThan(unaryPrecedence))
		default:
			e = p.binary(operator, e, p.tighterThan(precedence(operator)))
		}
	}
	p.links = links
	p.leave()
	return e
}

func (p *parser) binary(operator string, left, right ast.Expr) ast.Expr {
	switch operator {
	case "%":
		return p.operate(opModulo, left, right)
	case "+", "-", "*", "/", "^":
		return at(p, &ast.ArithmeticOpExpr{Operator: operator, Lhs: left, Rhs: right}, left, right)
	case "and", "or":
		p.addBranch()
		return at(p, &ast.LogicalOpExpr{Operator: operator, Lhs: left, Rhs: right})
	}
	p.addBranch()
	return at(p, &ast.RelationalOpExpr{Operator: operator, Lhs: left, Rhs: right})
}

func (p *parser) operand() ast.Expr {
	t := p.token
	switch {
	case p.accept("not"):
		return at(p, &ast.UnaryNotOpExpr{Expr: p.tighterThan(unaryPrecedence)})
	case p.accept("-"):
		e := p.tighterThan(unaryPrecedence)
		if n, ok := e.(*ast.NumberExpr); ok && isDigit(n.Value[0]) {
			n.Value = "-" + n.Value
			return n
		}
		return at(p, &ast.UnaryMinusOpExpr{Expr: e}, e)
	case p.accept("#"):
		e := p.tighterThan(unaryPrecedence)
		return at(p, &ast.UnaryLenOpExpr{Expr: e}, e)
	case t.kind == numberToken:
		f, ok := ParseNumber(t.text)
		if !ok {
			p.fail("malformed number")
		}
		p.advance()
		return p.number(f)
	case p.accept(stringToken):
		return p.text(t.value)
	case p.accept("nil"):
		return at(p, &ast.NilExpr{})
	case p.accept("true"):
		return at(p, &ast.TrueExpr{})
	case p.accept("false"):
		return at(p, &ast.FalseExpr{})
	case t.kind == "..." && !p.scope.variadic:
		p.fail("cannot use '...' outside a vararg function")
	case p.accept("..."):
		return at(p, &ast.Comma3Expr{})
	case t.kind == "{":
		return p.constructor()
	case p.accept("function"):
		return p.function(p.line, false)
	}
	e, _ := p.suffixed()
	return e
}

// number respells a number, since gopher-lua would read 010 as octal.
func (p *parser) number(f float64) ast.Expr {
	text := strconv.FormatFloat(f, 'e', -1, 64)
	p.addConstant(text)
	return at(p, &ast.NumberExpr{Value: text})
}

func (p *parser) text(s string) ast.Expr {
	p.addConstant(s)
	return at(p, &ast.StringExpr{Value: s})
}

func (p *parser) variable() ast.Expr {
	e := p.identifier(p.name())
	p.site(e).name = p.resolve(e.Value)
	return e
}

func (p *parser) index(object, key ast.Expr) ast.Expr {
	e := at(p, &ast.AttrGetExpr{Object: object, Key: key}, object)
	p.site(e).name = variable{"field", "?"}
	if s, ok := key.(*ast.StringExpr); ok {
		p.site(e).name.name = s.Value
	}
	return e
}

// suffixed reads a name or a bracketed expression, and the indexes and calls after it.
func (p *parser) suffixed() (e ast.Expr, assignable bool) {
	switch line := p.line; {
	case p.token.kind == nameToken:
		e, assignable = p.variable(), true
	case p.accept("("):
		e = oneValue(p.expression())
		p.expectClosing(")", "(", line)
	default:
		p.fail("unexpected symbol")
	}
	for links := p.links; ; p.addLink() {
		switch kind := p.token.kind; {
		case p.accept("."):
			e, assignable = p.index(e, p.text(p.name())), true
		case p.accept("["):
			key := p.expression()
			p.expect("]")
			e, assignable = p.index(e, key), true
		case p.accept(":"):
			method := p.name()
			p.addConstant(method)
			call := p.arguments(&ast.FuncCallExpr{Receiver: e, Method: method})
			p.site(call).operands = []variable{{"method", method}, p.site(e).name}
			e, assignable = call, false
		case kind == "(" || kind == "{" || kind == stringToken:
			call := p.arguments(&ast.FuncCallExpr{Func: e})
			p.site(call).operands = []variable{p.site(e).name}
			e, assignable = call, false
		default:
			p.links = links
			return e, assignable
		}
	}
}

func (p *parser) arguments(call *ast.FuncCallExpr) ast.Expr {
	line := p.line
	switch t := p.token; {
	case p.accept(stringToken):
		call.Args = []ast.Expr{p.text(t.value)}
	case t.kind == "{":
		call.Args = []ast.Expr{p.constructor()}
	case t.kind != "(":
		p.fail("function arguments expected")
	case line != p.lastLine:
		p.fail("ambiguous syntax (function call x new statement)")
	default:
		if p.advance(); p.token.kind != ")" {
			call.Args = p.expressions()
		}
		p.expectClosing(")", "(", line)
	}
	p.site(at(p, call)).line = line
	return call
}

func (p *parser) constructor() ast.Expr {
	line := p.line
	p.expect("{")
	var fields []*ast.Field
	for p.token.kind != "}" {
		if fields = append(fields, p.field()); !p.accept(",") && !p.accept(";") {
			break
		}
	}
	p.expectClosing("}", "{", line)
	return p.settled(fields)
}

func (p *parser) field() *ast.Field {
	var key ast.Expr
	if p.accept("[") {
		key = p.expression()
		p.expect("]")
	} else if ahead := p.lexer; p.token.kind == nameToken {
		if ahead.advance(); ahead.token.kind == "=" {
			key = p.text(p.name())
		}
	}
	if key == nil {
		return &ast.Field{Value: p.expression()}
	}
	p.expect("=")
	return &ast.Field{Key: key, Value: oneValue(p.expression())}
}

func (p *parser) function(line int, method bool) ast.Expr {
	p.spend(functionWork)
	p.scope.closures++
	p.scope = &scope{outer: p.scope, line: line, constants: map[string]int{}}
	f := at(p, &ast.FunctionExpr{ParList: &ast.ParList{}})
	if method {
		f.ParList.Names = []string{"self"}
	}
	p.expect("(")
	for more := p.token.kind != ")"; more; more = !p.scope.variadic && p.accept(",") {
		switch {
		case p.token.kind == nameToken:
			f.ParList.Names = append(f.ParList.Names, p.name())
		case p.accept("..."):
			f.ParList.HasVargs, p.scope.variadic = true, true
			p.declare("arg")
		default:
			p.fail("<name> or '...' expected")
		}
	}
	p.expect(")")
	f.Stmts = p.block(f.ParList.Names...)
	p.expectClosing("end", "function", line)
	p.scope = p.scope.outer
	return f
}
