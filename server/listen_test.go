package server_test

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func wantRefusal(t *testing.T, options server.Options, text string) {
	t.Helper()
	srv, err := server.Start(options)
	if wantError(t, err, text); err == nil {
		check(t, srv.Close())
	}
}

func TestBadOptions(t *testing.T) {
	type config = map[string]string
	for _, test := range []struct {
		options server.Options
		want    string
	}{
		{server.Options{Addr: "127.0.0.1"}, "missing port"},
		{server.Options{Addr: "127.0.0.1:65536"}, "port"},
		{server.Options{Addr: "127.0.0.1:0", NoTCP: true}, "cannot be combined"},
		{server.Options{Addr: "127.0.0.1:0", Config: config{"port": "0"}}, "cannot be combined"},
		{server.Options{Addr: "127.0.0.1:0", Config: config{"bind": "::1"}}, "cannot be combined"},
		{server.Options{NoTCP: true, Config: config{"port": "1"}}, "cannot be combined"},
		{server.Options{Config: config{"port": "-1"}}, "port"},
		{server.Options{Config: config{"databases": "0"}}, "databases"},
		{server.Options{Config: config{"no-such-setting": "1"}}, "no-such-setting"},
	} {
		wantRefusal(t, test.options, test.want)
	}
}

func TestSettingsAcceptTheirDefaults(t *testing.T) {
	config := map[string]string{}
	for _, setting := range server.Settings() {
		config[setting.Name] = setting.Default
	}
	config["port"], config["databases"] = "0", "2"
	srv := start(t, server.Options{Config: config})
	if srv.Addr() != "" {
		t.Errorf("port 0 listens on %s", srv.Addr())
	}
	c := dial(t, srv, "memory")
	c.want("SELECT 1", "+OK")
	c.want("SELECT 2", "-ERR DB index is out of range")
}

func TestTheDefaultIsAFreeLoopbackPort(t *testing.T) {
	for _, options := range []server.Options{{}, {Addr: "127.0.0.1:0"}} {
		srv := start(t, options)
		port, ok := strings.CutPrefix(srv.Addr(), "127.0.0.1:")
		if !ok {
			t.Fatalf("listening on %s", srv.Addr())
		}
		dial(t, srv, "tcp").want("CONFIG GET port", `["port", "`+port+`"]`)

		wantRefusal(t, server.Options{Addr: srv.Addr()}, "port "+port+" on 127.0.0.1 is taken")
		wantRefusal(t, server.Options{Config: map[string]string{"port": port}}, "is taken")
	}
}

// socketOptions names a Unix socket in a directory whose path is short enough.
func socketOptions(t *testing.T) (options server.Options, path string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix's socket files")
	}
	dir, err := os.MkdirTemp("", "posy") //nolint:usetesting // TempDir's paths are too long for a socket on macOS
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	path = filepath.Join(dir, "socket")
	return server.Options{NoTCP: true, Config: map[string]string{"unixsocket": path, "unixsocketperm": "660"}}, path
}

func TestUnixSocket(t *testing.T) {
	options, path := socketOptions(t)
	srv := start(t, options)
	info, err := os.Stat(path)
	check(t, err)
	if info.Mode() != fs.ModeSocket|0o660 || srv.Addr() != path {
		t.Errorf("mode %v, address %s", info.Mode(), srv.Addr())
	}
	wantRefusal(t, options, "in use")
	dial(t, srv, "unix").want("PING", "+PONG")
	check(t, srv.Close())
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after Close: %v", err)
	}
}

func TestAStaleSocketIsReplaced(t *testing.T) {
	options, path := socketOptions(t)
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	check(t, err)
	stale.SetUnlinkOnClose(false)
	check(t, stale.Close())
	dial(t, start(t, options), "unix").want("PING", "+PONG")
}

func TestAFileInTheSocketsPlaceIsKept(t *testing.T) {
	options, path := socketOptions(t)
	check(t, os.WriteFile(path, []byte("precious"), 0o600))
	options.NoTCP = false // the port is opened first, and must not be served
	wantRefusal(t, options, "in use")
	if content, err := os.ReadFile(path); string(content) != "precious" {
		t.Errorf("the file holds %q, %v", content, err)
	}
}
