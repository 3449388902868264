package server

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"net"
	"slices"

	"github.com/posydb/posy/server/internal/config"
	"github.com/posydb/posy/server/internal/host"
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

func (o Options) forHost() (host.Options, error) {
	settings, err := o.settings()
	if err != nil {
		return host.Options{}, err
	}
	tcp := !o.NoTCP && settings.Port != 0
	switch {
	case o.Addr != "" && (o.NoTCP || settings.Port != anyPort || !slices.Equal(settings.Bind, config.Defaults().Bind)):
		return host.Options{}, errors.New("the Addr option cannot be combined with NoTCP, or the bind or port setting")
	case o.NoTCP && settings.Port > 0:
		return host.Options{}, errors.New("the NoTCP option cannot be combined with the port setting")
	case o.Addr != "":
		address, port, err := net.SplitHostPort(o.Addr)
		if err != nil {
			return host.Options{}, err
		}
		if settings, err = settings.With("port", port); err != nil {
			return host.Options{}, err
		}
		if settings.Bind = []string{address}; address == "" {
			settings.Bind = []string{"*", "-::*"}
		}
	case settings.Port == anyPort:
		settings.Port = 0
	}
	logger := cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return host.Options{Config: settings, TCP: tcp, Clock: o.Clock, Seed: o.Seed, Logger: logger}, nil
}

// anyPort stands for a port that Options.Config leaves unset.
const anyPort = -1

func (o Options) settings() (settings *config.Values, err error) {
	settings = config.Defaults()
	settings.Port = anyPort
	for _, name := range slices.Sorted(maps.Keys(o.Config)) {
		if settings, err = settings.With(name, o.Config[name]); err != nil {
			return nil, err
		}
	}
	if o.ClusterEnabled || settings.ClusterEnabled {
		settings.ClusterEnabled, settings.Databases = true, 1
	}
	return settings, nil
}
