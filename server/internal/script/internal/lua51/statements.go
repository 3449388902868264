package lua51

import "github.com/yuin/gopher-lua/ast"

func (p *parser) atBlockEnd() bool {
	switch p.token.kind {
	case "else", "elseif", "end", "until", endOfSource:
		return true
	}
	return false
}

// block reads statements in a scope that starts with the given locals.
func (p *parser) block(locals ...string) []ast.Stmt {
	outer := len(p.scope.locals)
	p.declare(locals...)
	body := p.statements()
	p.scope.locals = p.scope.locals[:outer]
	return body
}

func (p *parser) statements() (body []ast.Stmt) {
	p.enter()
	for last := false; !last && !p.atBlockEnd(); p.accept(";") {
		last = p.token.kind == "return" || p.token.kind == "break"
		body = append(body, p.statement())
	}
	p.leave()
	return body
}

func (p *parser) statement() ast.Stmt {
	line := p.line
	switch {
	case p.accept("if"):
		return p.ifStatement(line)
	case p.accept("do"):
		body := p.block()
		p.expectClosing("end", "do", line)
		return p.do(body...)
	case p.accept("while"):
		return p.loop(p.whileLoop, line)
	case p.accept("for"):
		return p.loop(p.forLoop, line)
	case p.accept("repeat"):
		return p.loop(p.repeatLoop, line)
	case p.accept("function"):
		return p.functionStatement(line)
	case p.accept("local"):
		return p.localStatement()
	case p.accept("return"):
		var values []ast.Expr
		if !p.atBlockEnd() && p.token.kind != ";" {
			values = p.expressions()
		}
		return at(p, &ast.ReturnStmt{Exprs: values})
	case p.accept("break"):
		if p.scope.loops == 0 {
			p.fail("no loop to break")
		}
		return at(p, &ast.BreakStmt{})
	}
	return p.callOrAssignment()
}

func (p *parser) ifStatement(line int) ast.Stmt {
	p.addBranch()
	s := at(p, &ast.IfStmt{Condition: p.expression()})
	p.expect("then")
	s.Then = p.block()
	if p.accept("elseif") {
		p.addLink()
		s.Else = []ast.Stmt{p.ifStatement(line)}
		p.links--
		return s
	}
	if p.accept("else") {
		s.Else = p.block()
	}
	p.expectClosing("end", "if", line)
	return s
}

func (p *parser) loop(parse func(line int) ast.Stmt, line int) ast.Stmt {
	p.addBranch()
	closures := p.scope.closures
	p.scope.loops++
	s := parse(line)
	p.scope.loops--
	if p.scope.closures > closures {
		return p.closeAfter(s)
	}
	return s
}

func (p *parser) loopBody(opening string, line int, locals ...string) []ast.Stmt {
	p.expect("do")
	body := p.block(locals...)
	p.expectClosing("end", opening, line)
	return body
}

func (p *parser) whileLoop(line int) ast.Stmt {
	condition := p.expression()
	return p.while(condition, p.loopBody("while", line))
}

func (p *parser) repeatLoop(line int) ast.Stmt {
	outer := len(p.scope.locals)
	body := p.statements()
	p.expectClosing("until", "repeat", line)
	condition := p.expression()
	p.scope.locals = p.scope.locals[:outer]
	return at(p, &ast.RepeatStmt{Condition: condition, Stmts: p.jumpTarget(body)})
}

func (p *parser) forLoop(line int) ast.Stmt {
	name := p.name()
	if p.accept("=") {
		s := &ast.NumberForStmt{Name: name, Init: p.forValue(opForStart)}
		p.expect(",")
		s.Limit = p.forValue(opForLimit)
		if p.accept(",") {
			s.Step = p.forValue(opForStep)
		}
		at(p, s).Stmts = p.loopBody("for", line, name)
		return s
	}
	if p.token.kind != "," && p.token.kind != "in" {
		p.fail("'=' or 'in' expected")
	}
	names := p.moreNames(name)
	p.expect("in")
	s := at(p, &ast.GenericForStmt{Names: names, Exprs: p.expressions()})
	s.Stmts = p.loopBody("for", line, names...)
	return p.genericFor(s)
}

func (p *parser) forValue(operator string) ast.Expr {
	e := p.expression()
	if _, ok := e.(*ast.NumberExpr); ok {
		return e
	}
	return p.operate(operator, e)
}

func (p *parser) moreNames(first string) []string {
	names := []string{first}
	for p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

func (p *parser) functionStatement(line int) ast.Stmt {
	links := p.links
	target, method := p.variable(), false
	for !method && (p.token.kind == "." || p.token.kind == ":") {
		method = p.token.kind == ":"
		p.advance()
		p.addLink()
		target = p.index(target, p.text(p.name()))
	}
	p.links = links
	return p.assignOne(target, p.function(line, method))
}

func (p *parser) localStatement() ast.Stmt {
	if p.accept("function") {
		name := p.name()
		p.declare(name)
		return p.local([]string{name}, p.function(p.line, false))
	}
	names := p.moreNames(p.name())
	var values []ast.Expr
	if p.accept("=") {
		values = p.expressions()
	}
	p.declare(names...)
	return p.localValues(names, values)
}

func (p *parser) callOrAssignment() ast.Stmt {
	target, assignable := p.suffixed()
	if call, ok := target.(*ast.FuncCallExpr); ok && !call.AdjustRet {
		return at(p, &ast.FuncCallStmt{Expr: call})
	}
	var targets []ast.Expr
	for {
		if !assignable {
			p.fail("syntax error")
		}
		if targets = append(targets, target); !p.accept(",") {
			break
		}
		target, assignable = p.suffixed()
	}
	p.expect("=")
	return p.assign(targets, p.expressions())
}
