package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/posydb/posy/bench/internal/load"
	"github.com/posydb/posy/bench/internal/report"
)

const passwordVariable = "POSY_BENCH_PASSWORD"

// contender is a server to measure: a program to start, or the user's own.
type contender struct {
	report.Server
	path     string
	external *load.Endpoint
}

// findContenders resolves the flags. It builds posy into dir, if that is needed.
func findContenders(ctx context.Context, o options, dir string, progress io.Writer) ([]contender, error) {
	known, err := knownContenders(o)
	if err != nil {
		return nil, err
	}
	var chosen []contender
	if o.addr != "" {
		server := report.Server{Name: o.addr, Role: report.Subject, Version: "your own server"}
		chosen = append(chosen, contender{Server: server, external: &load.Endpoint{Addr: o.addr, Password: os.Getenv(passwordVariable)}})
		if _, err := chosen[0].external.Do(ctx, "PING"); err != nil || o.servers == "" && o.builds == nil {
			return chosen, err
		}
	}
	names := strings.Split(o.servers, ",")
	for _, name := range names {
		if o.servers != "" && !slices.ContainsFunc(known, func(c contender) bool { return c.Name == name }) {
			return nil, fmt.Errorf("unknown server %q", name)
		}
	}
	for _, c := range known {
		switch {
		case o.servers != "" && !slices.Contains(names, c.Name):
			continue
		case c.path == "" && c.Role == report.Subject:
			c.path = filepath.Join(dir, "posy.exe") // Windows needs the suffix
			if err := buildPosy(ctx, c.path, progress); err != nil {
				return nil, err
			}
		case c.path == "" && o.servers != "":
			return nil, fmt.Errorf("%s-server not found: make bench-peers installs it", c.Name)
		case c.path == "":
			fmt.Fprintf(progress, "%s-server not found: make bench-peers installs it\n", c.Name)
			continue
		}
		if c.Version, err = c.version(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		chosen = append(chosen, c)
	}
	return chosen, nil
}

func knownContenders(o options) ([]contender, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	known := []contender{
		{Server: report.Server{Name: "redis", Role: report.Peer}, path: findProgram("redis", "server")},
		{Server: report.Server{Name: "valkey", Role: report.Peer}, path: findProgram("valkey", "server")},
		{Server: report.Server{Name: miniredisCommand, Role: report.Bystander}, path: self},
	}
	if o.builds == nil {
		o.builds = []string{"posy"}
	}
	for i, build := range o.builds {
		name, path, named := strings.Cut(build, "=")
		if !named && filepath.Base(build) != build {
			name, path = "posy", build
		}
		if name == "" || slices.ContainsFunc(known, func(c contender) bool { return c.Name == name }) {
			return nil, fmt.Errorf("-posy %q needs a name of its own, as in name=path", build)
		}
		if path != "" {
			if path, err = filepath.Abs(path); err != nil {
				return nil, err
			}
		}
		known = slices.Insert(known, i, contender{Server: report.Server{Name: name, Role: report.Subject}, path: path})
	}
	return known, nil
}

// findProgram looks where make bench-peers installs, and then on the PATH.
func findProgram(peer, tool string) string {
	name := peer + "-" + tool
	installed, _ := filepath.Glob(filepath.Join("..", ".tools", peer+"-*", "bin", name))
	slices.Reverse(installed)
	for _, candidate := range append(installed, name) {
		if path, err := exec.LookPath(candidate); err == nil {
			path, _ = filepath.Abs(path)
			return path
		}
	}
	return ""
}

func buildPosy(ctx context.Context, path string, progress io.Writer) error {
	fmt.Fprintln(progress, "building posy")
	build := exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", path, "./cmd/posy")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building ../cmd/posy (run in bench/, or give -posy a path): %w\n%s", err, output)
	}
	return nil
}

func (c contender) version(ctx context.Context) (string, error) {
	if c.Role != report.Bystander {
		output, err := exec.CommandContext(ctx, c.path, "--version").Output()
		return strings.TrimSpace(string(output)), err
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if strings.Contains(module.Path, "/miniredis") {
				return module.Version, nil
			}
		}
	}
	return "", nil
}

func (c contender) args(port string) []string {
	if c.Role == report.Bystander {
		return []string{miniredisCommand, port}
	}
	return []string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--appendonly", "no"}
}
