// Package inprocess holds the Go benchmarks that need no server process:
//
//	go test -bench . ./inprocess
//
// With -short they use little data, and their figures mean nothing.
package inprocess
