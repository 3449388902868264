// Posy is a Redis-protocol server. Its flags are spelt as redis-server's:
//
//	posy --port 7000 --bind 127.0.0.1 ::1
//
// It serves until SIGINT, SIGTERM or a client's SHUTDOWN. "posy --help" lists
// every flag.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/posydb/posy/server"
)

const (
	exitOK = iota
	exitFailure
	exitUsage
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run serves until ctx ends or a client sends SHUTDOWN, and returns the exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags, err := parseFlags(args)
	switch {
	case err != nil:
		fmt.Fprintf(stderr, "posy: %v (see posy --help)\n", err)
		return exitUsage
	case flags.help:
		printUsage(stdout)
		return exitOK
	case flags.version:
		fmt.Fprintln(stdout, "posy", server.Version)
		return exitOK
	}

	// The handler passes every level, since the server filters by its loglevel setting.
	logger := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	srv, err := server.Start(server.Options{Config: flags.settings, Logger: logger})
	if err != nil {
		fmt.Fprintln(stderr, err)
		if _, fromSystem := errors.AsType[net.Error](err); fromSystem {
			return exitFailure
		}
		return exitUsage
	}
	defer srv.Close()
	ctx, stopTidying := context.WithCancel(ctx)
	defer stopTidying()
	go tidyMemory(ctx, srv.DataSize)
	select {
	case <-ctx.Done():
	case <-srv.Done():
	}
	return exitOK
}
