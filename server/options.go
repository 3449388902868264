package server

import (
	"log/slog"

	"github.com/posydb/posy/server/internal/config"
	"github.com/posydb/posy/store"
)

// Options configures a server. The zero value listens on a free loopback port.
type Options struct {
	// Addr is the TCP address to listen on, as for [net.Listen]. Port 0 picks a
	// free port.
	Addr string
	// NoTCP opens no TCP port. Clients come through [Server.DialContext], or the
	// unixsocket setting.
	NoTCP bool
	// Config holds settings by the names that CONFIG GET and the posy command use,
	// such as "databases" or "unixsocket". [Settings] lists them. "bind" and "port"
	// are an alternative to Addr; as in Redis, a "port" of 0 means no TCP.
	Config map[string]string
	// ClusterEnabled makes the server a cluster of one node, which refuses requests
	// whose keys span slots, as the "cluster-enabled" setting does.
	ClusterEnabled bool
	// Clock is the source of time for deadlines, TIME and idle times. The default
	// is the system's.
	Clock store.Clock
	// Seed, unless zero, makes the server repeatable: see [store.Options].
	Seed uint64
	// Logger receives the server's log. The default discards it.
	Logger *slog.Logger
}

// Setting describes one name for [Options.Config].
type Setting struct {
	Name    string
	Aliases []string
	Default string // that of the posy command
	Usage   string
}

// Settings describes every setting, related ones together.
func Settings() []Setting {
	var settings []Setting
	for _, s := range config.Settings() {
		settings = append(settings, Setting{s.Name, s.Aliases, s.Default, s.Usage})
	}
	return settings
}
