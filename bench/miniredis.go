package main

import (
	"context"
	"net"

	"github.com/alicebob/miniredis/v2"
)

// miniredisCommand is the subcommand that gives miniredis, a library, a process of its own.
const miniredisCommand = "miniredis"

func serveMiniredis(ctx context.Context, port string) error {
	server := miniredis.NewMiniRedis()
	if err := server.StartAddr(net.JoinHostPort("127.0.0.1", port)); err != nil {
		return err
	}
	<-ctx.Done()
	server.Close()
	return nil
}
