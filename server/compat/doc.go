// Package compat holds the tests that need real Redis, Valkey or clients. It is
// a module of its own, so that posy's users depend on none of them. Run it with
// "make compat".
package compat
