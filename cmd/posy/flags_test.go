package main

import (
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

func TestParseFlags(t *testing.T) {
	for _, test := range []struct {
		args       []string
		name, want string
	}{
		{nil, "bind", "127.0.0.1"},
		{nil, "port", "6379"},
		{[]string{"--port", "7000"}, "port", "7000"},
		{[]string{"--PORT=7000"}, "port", "7000"},
		{[]string{"--port", "7000", "--Port", "7001"}, "port", "7001"},
		{[]string{"--bind", "127.0.0.1", "-::1", "--port", "7000"}, "bind", "127.0.0.1 -::1"},
		{[]string{"--unixsocket=--a=B"}, "unixsocket", "--a=B"},
		{[]string{"--save", "", "--port", "7000"}, "save", ""},
		{[]string{"--save", "--port", "7000"}, "port", "7000"},
		{[]string{"--list-max-listpack-size", "1", "--list-max-ziplist-size", "-3"}, "list-max-listpack-size", "-3"},
	} {
		line, err := parseFlags(test.args)
		if got := line.settings[test.name]; err != nil || got != test.want {
			t.Errorf("%q: %s is %q, %v; want %q", test.args, test.name, got, err, test.want)
		}
	}
}

func TestHelpListsEverySetting(t *testing.T) {
	for _, args := range [][]string{{"-h"}, {"--help"}, {"--databases", "1", "-h"}} {
		code, stdout, stderr := runBriefly(t, args...)
		if code != exitOK || stderr != "" {
			t.Errorf("%q: exit %d, %q", args, code, stderr)
		}
		for _, s := range server.Settings() {
			for _, name := range append(s.Aliases, s.Name) {
				if !strings.Contains(stdout, "--"+name) || !strings.Contains(stdout, s.Usage) {
					t.Errorf("%q leaves out %s", args, name)
				}
			}
		}
	}
}

func TestVersion(t *testing.T) {
	for _, flag := range []string{"-v", "--version"} {
		if code, stdout, _ := runBriefly(t, flag); code != exitOK || stdout != "posy "+server.Version+"\n" {
			t.Errorf("%s: exit %d, %q", flag, code, stdout)
		}
	}
}

func TestBadFlags(t *testing.T) {
	for _, test := range []struct {
		args []string
		want string
	}{
		{[]string{"redis.conf"}, `unexpected argument "redis.conf"`},
		{[]string{"-p", "7000"}, `unexpected argument "-p"`},
		{[]string{"--databases=1", "2"}, `unexpected argument "2"`},
		{[]string{"--no\nsuch", "1"}, `unknown flag "--no\nsuch"`},
		{[]string{"--bind"}, "--bind needs a value"},
		{[]string{"--databases", "1", "2"}, `invalid databases "1 2"`},
		{[]string{"--port", "65536"}, `invalid port "65536"`},
		{[]string{"--port", "00"}, `invalid port "00"`},
		{[]string{"--save", "60", "1"}, "no periodic snapshots"},
		{[]string{"--port", "0"}, "nothing to listen on"},
	} {
		expectRefusal(t, exitUsage, test.want, append([]string{"--port=" + freePort(t)}, test.args...)...)
	}
}
