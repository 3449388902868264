package host

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func configFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "redis.conf")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOptionsOverrideTheFile(t *testing.T) {
	file, dir := configFile(t, "port 7000\ntls-port 7001\nbind ::1\nrequirepass a\ndir elsewhere"), t.TempDir()
	for _, tt := range []struct {
		options    UserOptions
		name, want string
	}{
		{UserOptions{}, "port", "0"},
		{UserOptions{ConfigFile: configFile(t, "")}, "port", "6379"},
		{UserOptions{ConfigFile: file}, "port", "7000"},
		{UserOptions{ConfigFile: file, Config: map[string]string{"PORT": "1"}}, "port", "1"},
		{UserOptions{ConfigFile: file, Addr: "127.0.0.1:0"}, "port", "0"},
		{UserOptions{ConfigFile: file, Addr: "127.0.0.1:0"}, "bind", "127.0.0.1"},
		{UserOptions{ConfigFile: file, NoTCP: true}, "tls-port", "0"},
		{UserOptions{ConfigFile: file, Password: "b"}, "requirepass", "b"},
		{UserOptions{ConfigFile: file, Dir: dir}, "dir", dir},
		{UserOptions{Dir: dir, Config: map[string]string{"dir": dir}}, "save", "3600 1 300 100 60 10000"},
	} {
		got, err := tt.options.Resolve()
		if err != nil || got.TCP == tt.options.NoTCP || got.Config.Get(tt.name)[0].Value != tt.want {
			t.Errorf("%+v gives %+v, %v; want %s %s", tt.options, got.Config, err, tt.name, tt.want)
		}
	}
}

func TestOptionsThatContradict(t *testing.T) {
	for want, options := range map[string]UserOptions{
		"Dir option contradicts":      {Dir: "a", Config: map[string]string{"DIR": "b"}},
		"Password option contradicts": {Password: "secret", Config: map[string]string{"requirepass": "secret2"}},
		"TLSConfig option cannot":     {TLSConfig: &tls.Config{}, NoTCP: true},
		"TLSConfig option has no":     {TLSConfig: &tls.Config{}},
		"combined with the tls-port":  {NoTCP: true, Config: map[string]string{"tls-port": "1"}},
		"appendonly needs the dir":    {Config: map[string]string{"appendonly": "yes"}},
		"save needs the dir":          {ConfigFile: configFile(t, "save 60 1")},
		"nothing to listen on":        {ConfigFile: configFile(t, "port 0")},
	} {
		_, err := options.Resolve()
		if !errors.Is(err, fs.ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
