package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// promises returns, in order, a line for each thing that a package's users can rely on.
func promises(pkg *types.Package) []string {
	d := description{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			d.object(object)
		}
	}
	slices.Sort(d.lines)
	return append([]string{"package " + pkg.Path()}, d.lines...)
}

type description struct {
	pkg   *types.Package
	lines []string
}

func (d *description) add(name string, words ...string) {
	d.lines = append(d.lines, fmt.Sprintf("%s.%s %s", d.pkg.Name(), name, strings.Join(words, " ")))
}

func (d *description) object(object types.Object) {
	name, t := object.Name(), object.Type()
	switch object := object.(type) {
	case *types.Const:
		d.add(name, "const", d.spell(t), "=", object.Val().ExactString())
	case *types.Var:
		d.add(name, "var", d.spell(t))
	case *types.Func:
		d.add(name, d.spell(t))
	case *types.TypeName:
		if object.IsAlias() {
			d.add(name, "=", d.spell(types.Unalias(t)))
		}
		d.shape(name, t)
		d.methods(name, t)
	}
}

func (d *description) shape(name string, t types.Type) {
	kind := "type"
	if generic, ok := t.(interface{ TypeParams() *types.TypeParamList }); ok {
		kind += d.typeParams(generic.TypeParams())
	}
	structure, ok := t.Underlying().(*types.Struct)
	if !ok {
		d.add(name, kind, d.spell(t.Underlying()))
		return
	}
	d.add(name, kind, "struct")
	if types.Comparable(t) {
		d.add(name, "is comparable")
	}
	d.fields(name, t, structure, nil)
}

// fields includes those that embedded structs lend. The path guards against cycles.
func (d *description) fields(name string, owner types.Type, structure *types.Struct, path []*types.Struct) {
	if slices.Contains(path, structure) {
		return
	}
	for field := range structure.Fields() {
		if found, _, _ := types.LookupFieldOrMethod(owner, true, nil, field.Name()); found == field && field.Exported() {
			d.add(name+"."+field.Name(), "field", d.spell(field.Type()))
		}
		t := field.Type()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if inner, ok := t.Underlying().(*types.Struct); ok && field.Embedded() {
			d.fields(name, owner, inner, append(path, structure))
		}
	}
}

func (d *description) methods(name string, t types.Type) {
	ofValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		object, kind := method.Obj(), "method"
		if ofValue.Lookup(object.Pkg(), object.Name()) == nil {
			kind = "pointer method"
		}
		if object.Exported() {
			d.add(name+"."+object.Name(), kind, d.spell(method.Type()))
		}
	}
}

// spell writes a type without the names of parameters, which are free to change.
// An interface is written whole, since one more method breaks its implementations.
func (d *description) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		params := d.tuple(t.Params())
		if last := len(params) - 1; t.Variadic() {
			params[last] = "..." + strings.TrimPrefix(params[last], "[]")
		}
		results := strings.Join(d.tuple(t.Results()), ", ")
		if t.Results().Len() > 1 {
			results = "(" + results + ")"
		}
		return strings.TrimSpace(fmt.Sprintf("func%s(%s) %s", d.typeParams(t.TypeParams()), strings.Join(params, ", "), results))
	case *types.Interface:
		if t.IsMethodSet() {
			var methods []string
			for method := range t.Methods() {
				methods = append(methods, method.Name()+strings.TrimPrefix(d.spell(method.Type()), "func"))
			}
			return "interface{" + strings.Join(methods, "; ") + "}"
		}
	}
	return types.TypeString(t, types.RelativeTo(d.pkg))
}

func (d *description) tuple(variables *types.Tuple) (spelled []string) {
	for variable := range variables.Variables() {
		spelled = append(spelled, d.spell(variable.Type()))
	}
	return spelled
}

func (d *description) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var params []string
	for param := range list.TypeParams() {
		params = append(params, param.Obj().Name()+" "+d.spell(param.Constraint()))
	}
	return "[" + strings.Join(params, ", ") + "]"
}
