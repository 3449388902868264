package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"github.com/posydb/posy/server"
)

// announce tells whoever watches the process that srv is ready, as its pidfile and
// supervised settings ask. As in Redis, a failure is only a warning.
func announce(srv *server.Server, logger *slog.Logger) (retract func()) {
	retract = func() {}
	reply, err := srv.Do(context.Background(), "CONFIG", "GET", "pidfile", "supervised")
	if err != nil {
		logger.Warn("skipped pidfile and supervised", "error", err)
		return retract
	}
	settings, _ := reply.(map[string]any)
	if path, _ := settings["pidfile"].(string); path != "" {
		if err := os.WriteFile(path, fmt.Appendln(nil, os.Getpid()), 0o644); err != nil {
			logger.Warn("cannot write the pidfile", "error", err)
		} else {
			retract = func() { _ = os.Remove(path) }
		}
	}
	socket, mode := os.Getenv("NOTIFY_SOCKET"), settings["supervised"]
	if mode == "systemd" || mode == "auto" && socket != "" {
		if err := notifySystemd(socket); err != nil {
			logger.Warn("cannot tell systemd that the server is ready", "error", err)
		}
	}
	return retract
}

func notifySystemd(socket string) error {
	if socket == "" {
		return errors.New("NOTIFY_SOCKET is not set")
	}
	conn, err := net.Dial("unixgram", socket)
	if err != nil {
		return err
	}
	_, err = io.WriteString(conn, "READY=1\n")
	return errors.Join(err, conn.Close())
}
