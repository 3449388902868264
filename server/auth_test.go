package server_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

const (
	password = "open-sesame"
	noAuth   = "-NOAUTH Authentication required."
)

func asAStranger(t *testing.T, test func(t *testing.T, srv *server.Server, c client)) {
	t.Helper()
	for _, network := range []string{"tcp", "memory"} {
		t.Run(network, func(t *testing.T) {
			srv := start(t, server.Options{Password: password})
			test(t, srv, dial(t, srv, network))
		})
	}
}

func mustDo(t *testing.T, srv *server.Server, args ...string) any {
	t.Helper()
	reply, err := srv.Do(t.Context(), args...)
	check(t, err)
	return reply
}

func TestConnectionsNeedThePasswordAndDoDoesNot(t *testing.T) {
	asAStranger(t, func(t *testing.T, srv *server.Server, c client) {
		mustDo(t, srv, "SET", "k", "v")
		c.want("EXISTS k", noAuth)
		if reply, err := c.Ask("HELLO 3 AUTH default " + password + " SETNAME me"); err != nil || !strings.Contains(reply, "proto") {
			t.Fatal(reply, err)
		}
		c.want("EXISTS k", ":1")
		c.want("CLIENT GETNAME", `"me"`)
	})
}

func TestEveryCommandButTheHandshakeNeedsThePassword(t *testing.T) {
	srv := start(t, server.Options{Password: password})
	c := dial(t, srv, "memory")
	for _, listed := range mustDo(t, srv, "COMMAND", "LIST").([]any) {
		name := listed.(string)
		if name == "auth" || name == "hello" || name == "quit" || name == "reset" {
			continue
		}
		for n := range 8 {
			reply, err := c.Ask(strings.ReplaceAll(name, "|", " ") + strings.Repeat(" 1", n))
			check(t, err)
			if !strings.Contains(reply, "NOAUTH") && !strings.Contains(reply, "wrong number") && !strings.Contains(reply, "unknown subcommand") {
				t.Errorf("%s with %d arguments: %s", name, n, reply)
			}
		}
	}
}

func TestAStrangerIsInOnlyWhileThereIsNoPassword(t *testing.T) {
	asAStranger(t, func(t *testing.T, srv *server.Server, c client) {
		c.want("PING", noAuth)
		mustDo(t, srv, "CONFIG", "SET", "requirepass", "")
		c.want("PING", "+PONG")
		mustDo(t, srv, "CONFIG", "SET", "requirepass", "other")
		c.want("PING", noAuth)
	})
}

func TestRequestsAreSmallBeforeAuthentication(t *testing.T) {
	const count, length = "-ERR Protocol error: unauthenticated multibulk length", "-ERR Protocol error: unauthenticated bulk length"
	srv := start(t, server.Options{Password: password})
	for raw, want := range map[string][]string{
		"*11\r\n":                                   {count},
		"*10\r\n$16385\r\n":                         {length},
		"*1\r\n$999999999999\r\n":                   {"-ERR Protocol error: invalid bulk length"},
		"AUTH wrong\r\n*11\r\n":                     {"-WRONGPASS invalid username-password pair or user is disabled.", count},
		"AUTH " + password + "\r\nRESET\r\n*11\r\n": {"+OK", "+RESET", count},
		request("DEL", "1", "2", "3", "4", "5", "6", "7", "8", strings.Repeat("9", 16384)) + "QUIT\r\n": {noAuth, "+OK"},
	} {
		c := dial(t, srv, "memory")
		c.write(raw)
		c.wantReplies(want...)
		c.wantEnd()
	}
}

func TestAuthAndALargeCommandInOneWrite(t *testing.T) {
	asAStranger(t, func(_ *testing.T, _ *server.Server, c client) {
		c.write("GET a\r\nGET b\r\n" + request("AUTH", password) + request(strings.Fields("SADD s 1 2 3 4 5 6 7 8 9 10")...))
		c.wantReplies(noAuth, noAuth, "+OK", ":10")
		value := strings.Repeat("v", megabyte)
		c.write("RESET\r\n" + request("AUTH", password) + request("SET", "k", value) + "GET k\r\nRESET\r\nGET k\r\n")
		c.wantReplies("+RESET", "+OK", "+OK", `"`+value+`"`, "+RESET", noAuth)
	})
}

func TestAStrangerCannotPileUpReplies(t *testing.T) {
	srv := start(t, server.Options{Password: password})
	c, hellos := dial(t, srv, "memory"), strings.Repeat("HELLO\r\n", 1000)
	const enoughForMegabytes = 200
	for range enoughForMegabytes {
		if c.offer(hellos) != nil {
			break
		}
	}
	eventually(t, "the stranger to be closed", func() bool { return mustDo(t, srv, "CLIENT", "LIST") == "" })
}

func TestHTTPIsClosedBeforeItsBodyRuns(t *testing.T) {
	var log strings.Builder
	srv := start(t, server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	for _, head := range []string{"POST / HTTP/1.1\r\n", "PUT / HTTP/1.1\r\nHost: localhost\r\n", "GET /k\r\nGET /k\r\nhost: x\r\n"} {
		c := dial(t, srv, "tcp")
		c.write(head + "\r\nSET k v\r\n")
		c.skipToEnd()
	}
	dial(t, srv, "tcp").want("EXISTS k", ":0")
	check(t, srv.Close())
	if strings.Count(log.String(), "speaks HTTP") != 1 {
		t.Errorf("want one warning, got:\n%s", &log)
	}
}

func TestPasswordsAreNotLogged(t *testing.T) {
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	srv := start(t, server.Options{Password: password, Logger: logger, Config: map[string]string{"loglevel": "debug"}})
	c := dial(t, srv, "tcp")
	c.write("AUTH wrong-" + password + "\r\nAUTH " + password + "\r\nCONFIG SET requirepass new-" + password + "\r\nQUIT\r\n")
	c.skipToEnd()
	report := mustDo(t, srv, "INFO", "everything").(string)
	check(t, srv.Close())
	if text := log.String() + report; log.Len() == 0 || strings.Contains(text, password) {
		t.Errorf("the log and INFO are:\n%s", text)
	}
}
