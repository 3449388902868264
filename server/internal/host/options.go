package host

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"net"
	"slices"

	"github.com/posydb/posy/server/internal/config"
	"github.com/posydb/posy/store"
)

// UserOptions has the fields of server.Options, which describes them.
type UserOptions struct {
	Addr           string
	NoTCP          bool
	Config         map[string]string
	ClusterEnabled bool
	Clock          store.Clock
	Seed           uint64
	Logger         *slog.Logger
}

// Resolve checks the options, and returns what Start needs.
func (o UserOptions) Resolve() (Options, error) {
	settings, err := o.settings()
	if err != nil {
		return Options{}, err
	}
	tcp := !o.NoTCP && settings.Port != 0
	switch {
	case o.Addr != "" && (o.NoTCP || settings.Port != anyPort || !slices.Equal(settings.Bind, config.Defaults().Bind)):
		return Options{}, errors.New("the Addr option cannot be combined with NoTCP, or the bind or port setting")
	case o.NoTCP && settings.Port > 0:
		return Options{}, errors.New("the NoTCP option cannot be combined with the port setting")
	case o.Addr != "":
		address, port, err := net.SplitHostPort(o.Addr)
		if err != nil {
			return Options{}, err
		}
		if settings, err = settings.With("port", port); err != nil {
			return Options{}, err
		}
		if settings.Bind = []string{address}; address == "" {
			settings.Bind = []string{"*", "-::*"}
		}
	case settings.Port == anyPort:
		settings.Port = 0
	}
	logger := cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return Options{Config: settings, TCP: tcp, Clock: o.Clock, Seed: o.Seed, Logger: logger}, nil
}

// anyPort stands for a port that UserOptions.Config leaves unset.
const anyPort = -1

func (o UserOptions) settings() (settings *config.Values, err error) {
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
