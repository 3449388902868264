// Package server runs posy, a Redis-protocol server, inside a Go program.
//
//	srv, err := server.Start(server.Options{})
//	if err != nil { ... }
//	defer srv.Close()
//
// Any Redis client can then connect to [Server.Addr], or without a socket
// through [Server.DialContext]. [Server.Do] runs a command with no client at all.
// [Options] adds a password, TLS, a data directory or any other setting.
//
// Servers share nothing, so a process can run many. The package leaves the
// garbage collector's settings alone, and starts nothing until [Start].
package server
