package lua51

import (
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// This file builds equivalents of the forms that gopher-lua compiles wrongly.
// Its variables have names in brackets, which no script can spell.

func (p *parser) identifier(name string) *ast.IdentExpr { return at(p, &ast.IdentExpr{Value: name}) }

func (p *parser) do(body ...ast.Stmt) ast.Stmt { return at(p, &ast.DoBlockStmt{Stmts: body}) }

func (p *parser) local(names []string, values ...ast.Expr) ast.Stmt {
	return at(p, &ast.LocalAssignStmt{Names: names, Exprs: values})
}

// operate calls one of the operators written in Go.
func (p *parser) operate(operator string, operands ...ast.Expr) *ast.FuncCallExpr {
	for _, operand := range operands {
		oneValue(operand)
	}
	return at(p, &ast.FuncCallExpr{Func: p.text(p.marker + operator), Args: operands, AdjustRet: true}, operands...)
}

func oneValue(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return e
}

func hasManyValues(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// localValues keeps f out of scope in "local f = function", by a second value.
func (p *parser) localValues(names []string, values []ast.Expr) ast.Stmt {
	if len(names) == 1 && len(values) == 1 {
		if _, ok := values[0].(*ast.FunctionExpr); ok {
			values = append(values, at(p, &ast.NilExpr{}))
		}
	}
	return p.local(names, values...)
}

// assign reads every operand into a temporary before it writes any target.
func (p *parser) assign(targets, values []ast.Expr) ast.Stmt {
	if len(targets) == 1 && len(values) == 1 {
		return p.assignOne(targets[0], values[0])
	}
	var body []ast.Stmt
	hold := func(e ast.Expr) ast.Expr {
		if _, ok := e.(*ast.StringExpr); ok {
			return e
		}
		held := p.identifier("(operand " + strconv.Itoa(len(body)) + ")")
		p.site(held).name = p.site(e).name
		body = append(body, p.local([]string{held.Value}, e))
		return held
	}
	names := make([]string, len(targets))
	for i, target := range targets {
		names[i] = "(value " + strconv.Itoa(i) + ")"
		if field, ok := target.(*ast.AttrGetExpr); ok {
			field.Object = hold(field.Object)
			field.Key = hold(field.Key)
		}
	}
	body = append(body, p.local(names, values...))
	for i, target := range slices.Backward(targets) {
		body = append(body, p.assignOne(target, p.identifier(names[i])))
	}
	return p.do(body...)
}

func (p *parser) assignOne(target, value ast.Expr) ast.Stmt {
	if field, ok := target.(*ast.AttrGetExpr); ok {
		if _, constant := field.Object.(ast.ConstExpr); constant || !isHarmlessKey(field.Key) {
			return at(p, &ast.FuncCallStmt{Expr: p.operate(opStore, field.Object, field.Key, value)})
		}
	} else if p.site(target).name.kind == "local" {
		// The generator would use the local as scratch space for these.
		switch value.(type) {
		case *ast.FuncCallExpr, *ast.LogicalOpExpr, *ast.Comma3Expr, *ast.TableExpr:
			return p.do(p.local([]string{"(value)"}, value), p.assignOne(target, p.identifier("(value)")))
		}
	}
	return at(p, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{value}})
}

// isHarmlessKey reports whether a key cannot leave a long gap in a table's array.
func isHarmlessKey(key ast.Expr) bool {
	if n, ok := key.(*ast.NumberExpr); ok {
		f, _ := ParseNumber(n.Value)
		return f <= denseKeys
	}
	_, ok := key.(*ast.StringExpr)
	return ok
}

// settled builds a constructor whose keys may be sparse.
func (p *parser) settled(fields []*ast.Field) ast.Expr {
	sparse := false
	for _, field := range fields {
		if field.Key != nil && !isHarmlessKey(field.Key) {
			field.Key, sparse = p.operate(opNewKey, field.Key), true
		}
	}
	if sparse {
		return p.operate(opSettle, p.table(fields))
	}
	return p.table(fields)
}

// table builds a constructor. The generator stores list items in batches, and
// loses count when a keyed field or a call follows a full one, and after 511.
func (p *parser) table(fields []*ast.Field) ast.Expr {
	t := at(p, &ast.TableExpr{Fields: fields})
	items := 0
	for _, field := range fields {
		if field.Key == nil {
			items++
		}
	}
	if items < lua.FieldsPerFlush {
		return t
	}
	last := fields[len(fields)-1].Value
	if items == len(fields) && items <= 511*lua.FieldsPerFlush && !hasManyValues(last) {
		return t
	}
	if hasManyValues(last) {
		t.Fields = fields[:len(fields)-1]
	}
	index := 0.0
	for _, field := range t.Fields {
		if field.Key == nil {
			index++
			field.Key, field.Value = p.number(index), oneValue(field.Value)
		}
	}
	if !hasManyValues(last) {
		return t
	}
	call := p.operate(opAppend, t, p.number(index))
	call.Args = append(call.Args, last)
	return call
}

// closeAfter puts a loop in a block with a captured variable. Leaving the block
// releases the variables of the loop's closures, which break fails to do.
func (p *parser) closeAfter(loop ast.Stmt) ast.Stmt {
	p.spend(functionWork)
	const name = "(captured)"
	itself := at(p, &ast.ReturnStmt{Exprs: []ast.Expr{p.identifier(name)}})
	closure := at(p, &ast.FunctionExpr{ParList: &ast.ParList{}, Stmts: []ast.Stmt{itself}})
	return p.do(p.local([]string{name}, closure), loop)
}

// jumpTarget makes sure that a loop does not start with a jump: the generator
// sends a backward jump to another jump astray.
func (p *parser) jumpTarget(body []ast.Stmt) []ast.Stmt {
	return slices.Insert(body, 0, p.do(p.local([]string{"(target)"})))
}

// while moves a condition that could compile to a jump, or to nothing, into the body.
func (p *parser) while(condition ast.Expr, body []ast.Stmt) ast.Stmt {
	if startsWithConstant(condition) {
		exit := at(p, &ast.IfStmt{Condition: condition, Else: []ast.Stmt{at(p, &ast.BreakStmt{})}})
		condition, body = at(p, &ast.TrueExpr{}), p.jumpTarget(slices.Insert(body, 0, ast.Stmt(exit)))
	}
	return at(p, &ast.WhileStmt{Condition: condition, Stmts: body})
}

func startsWithConstant(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.UnaryNotOpExpr:
		return startsWithConstant(e.Expr)
	case *ast.LogicalOpExpr:
		return startsWithConstant(e.Lhs)
	case *ast.RelationalOpExpr:
		return startsWithConstant(e.Lhs)
	}
	_, ok := e.(ast.ConstExpr)
	return ok
}

// genericFor gives a loop exactly three values. The generator counts them by
// the loop's variables instead.
func (p *parser) genericFor(loop *ast.GenericForStmt) ast.Stmt {
	loop.Stmts = p.jumpTarget(loop.Stmts)
	if len(loop.Exprs) == 1 && hasManyValues(loop.Exprs[0]) {
		return loop
	}
	names := []string{"(iterator)", "(state)", "(control)"}
	values := p.local(names, loop.Exprs...)
	loop.Exprs = []ast.Expr{p.identifier(names[0]), p.identifier(names[1]), p.identifier(names[2])}
	return p.do(values, loop)
}
