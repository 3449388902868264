package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

func promisesOf(t *testing.T, source string) []string {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p; "+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return promises(pkg)
}

func TestIncompatibleChanges(t *testing.T) {
	for _, change := range [][2]string{
		{"func F() {}", ""},
		{"func F() {}", "func f() {}"},
		{"func F(int) {}", "func F(int64) {}"},
		{"func F([]int) {}", "func F(...int) {}"},
		{"func F() {}", "func F() error { return nil }"},
		{"func F[T any](T) {}", "func F[T comparable](T) {}"},
		{"const C = 1", "const C = 2"},
		{"const C = 1", "const C int = 1"},
		{"var V int", "var V uint"},
		{"type T int", "type T uint"},
		{"type T = int", "type T int"},
		{"type T[E any] struct{}", "type T[E comparable] struct{}"},
		{"type T struct{ A int }", "type T struct{}"},
		{"type T struct{ A int }", "type T struct{ A int; b []int }"},
		{"type T struct{ *t }; type t struct{ *T; A int }", "type T struct{ *t }; type t struct{ *T }"},
		{"type T int; func (*T) M() {}", "type T int"},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}"},
		{"type T = t; type t int; func (t) M() {}", "type T = t; type t int"},
		{"type I interface{ A() }", "type I interface{ A(); B() }"},
		{"type I interface{ i }; type i interface{ A() }", "type I interface{ i }; type i interface{ A(); b() }"},
	} {
		if broken(strings.Join(promisesOf(t, change[0]), "\n"), promisesOf(t, change[1])) == nil {
			t.Errorf("%q may become %q", change[0], change[1])
		}
	}
}

func TestCompatibleChanges(t *testing.T) {
	for _, change := range [][2]string{
		{"func F() {}; func g() {}", "func F() {}; func G() {}"},
		{"func F(a func(b int)) int { return 0 }", "func F(c func(d int)) (n int) { return }"},
		{"type T struct{ A, b int }", "type T struct{ C, A int }; func (T) M() {}"},
		{"type T struct{ a []int }", "type T struct{}"},
		{"type I interface{ A(a int); B() }", "type I interface{ B(); A(b int) }"},
	} {
		if lines := broken(strings.Join(promisesOf(t, change[0]), "\r\n"), promisesOf(t, change[1])); lines != nil {
			t.Errorf("from %q to %q breaks %q", change[0], change[1], lines)
		}
	}
}
