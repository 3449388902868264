package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/posydb/posy/server"
)

// A commandLine is what the flags ask for.
type commandLine struct {
	help, version bool
	settings      map[string]string // every setting, by its main name
}

// parseFlags reads flags as redis-server does, which package flag cannot: a
// value is all the words up to the next flag, and may start with a dash.
func parseFlags(args []string) (commandLine, error) {
	line := commandLine{settings: map[string]string{}}
	for _, s := range server.Settings() {
		line.settings[s.Name] = s.Default
	}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		flag, value, hasValue := strings.Cut(arg, "=")
		switch {
		case !isFlag(arg):
			return line, fmt.Errorf("unexpected argument %q: settings are given as --name value", arg)
		case arg == "-h" || strings.EqualFold(arg, "--help"):
			return commandLine{help: true}, nil
		case arg == "-v" || strings.EqualFold(arg, "--version"):
			return commandLine{version: true}, nil
		}
		name, known := settingFor(flag)
		if !known {
			return line, fmt.Errorf("unknown flag %q", flag)
		}
		if !hasValue {
			end := slices.IndexFunc(args, isFlag)
			if end < 0 {
				end = len(args)
			}
			// Scripts often lose the quotes of --save "", so redis-server takes it bare.
			if end == 0 && name != "save" {
				return line, fmt.Errorf("--%s needs a value", name)
			}
			value, args = strings.Join(args[:end], " "), args[end:]
		}
		line.settings[name] = value
	}
	if line.settings["port"] == "0" && line.settings["unixsocket"] == "" {
		return line, errors.New("nothing to listen on: --port 0 turns TCP off, and there is no --unixsocket")
	}
	return line, nil
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "--") || arg == "-h" || arg == "-v" }

// settingFor returns the main name of a flag's setting, so that the last of
// several spellings wins.
func settingFor(flag string) (name string, known bool) {
	name = strings.ToLower(strings.TrimPrefix(flag, "--"))
	for _, s := range server.Settings() {
		if name == s.Name || slices.Contains(s.Aliases, name) {
			return s.Name, true
		}
	}
	return "", false
}

func printUsage(w io.Writer) {
	fmt.Fprint(w, `Usage: posy [--name value ...]

posy is a Redis-protocol server. Its flags are spelt as redis-server's:

  posy --port 7000 --bind 127.0.0.1 ::1
  posy --port 0 --unixsocket posy.sock     (no TCP)

Flags, with their defaults:

  -h, --help
        print this help
  -v, --version
        print the version
`)
	for _, s := range server.Settings() {
		value := s.Default
		if value == "" {
			value = `""`
		}
		names := strings.Join(append([]string{s.Name}, s.Aliases...), ", --")
		fmt.Fprintf(w, "  --%s %s\n        %s\n", names, value, s.Usage)
	}
}
