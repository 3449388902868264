package transcript

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/posydb/posy/server/internal/resp"
)

const notation = "testdata/notation.txt"

// cannedReplies has what Redis sends to the commands in notation.txt that
// answer does not work out: one reply, or one for each protocol.
var cannedReplies = map[string][]string{
	"FLUSHALL":  {"+OK"},
	"QUIT":      {"+OK"},
	"HELLO":     {"%0"},
	"GET":       {"$-1", "_"},
	"ZADD":      {":1"},
	"ZSCORE":    {"$3|1.5", ",1.5"},
	"ZRANK":     {"*-1", "_"},
	"SMEMBERS":  {"*3|$1|b|$1|c|$1|a", "~3|$1|b|$1|c|$1|a"},
	"HSET":      {":2"},
	"HGETALL":   {"*4|$1|b|$1|1|$1|a|$1|2", "%2|$1|b|$1|1|$1|a|$1|2"},
	"SUBSCRIBE": {"*3|$9|subscribe|$4|news|:1", ">3|$9|subscribe|$4|news|:1"},
	"NOPE":      {"-ERR unknown command 'NOPE', with args beginning with: '\xffé' "},

	"SADD s b c a": {":3"},
	"SADD s":       {"-ERR wrong number of arguments for 'sadd' command"},

	`EVAL "redis.setresp(3) return {true, false, {big_number='123'}}" 0`: {"*3|:1|:0|$3|123", "*3|#t|#f|(123"},
	`EVAL "return {verbatim_string={format='txt', string='hi'}}" 0`:      {"$2|hi", "=6|txt:hi"},
	`EVAL "return {{2, 1}, 10, 9, {}}" 0`:                                {"*4|*2|:2|:1|:10|:9|*0"},
}

func answer(w *resp.Writer, args []string) {
	switch args[0] {
	case "ECHO":
		w.BulkString(args[1])
		return
	case "HELLO":
		w.SetProtocol(3)
	}
	replies := slices.Concat(cannedReplies[args[0]], cannedReplies[Quote(args...)])
	reply := "garbage"
	if len(replies) > 0 {
		reply = replies[(w.Protocol()-2)%len(replies)]
	}
	w.Raw([]byte(strings.ReplaceAll(reply+"|", "|", "\r\n")))
}

// dialMock connects to a stand-in for Redis that runs until it is hung up on.
func dialMock() net.Conn {
	client, server := net.Pipe()
	go func() {
		defer server.Close()
		c := NewConn(server)
		var w resp.Writer
		for request, err := c.Receive(); err == nil; request, err = c.Receive() {
			var args []string
			for _, arg := range request.Items {
				args = append(args, string(arg.Text))
			}
			answer(&w, args)
			if _, err := server.Write(w.Swap(nil)); err != nil || args[0] == "QUIT" {
				return
			}
		}
	}()
	return client
}

func dial() (net.Conn, error) { return dialMock(), nil }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func tempFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "transcript.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheck(t *testing.T) {
	connections := 0
	Check(t, notation, func(*testing.T) net.Conn {
		connections++
		return dialMock()
	})
	if want := 2 * strings.Count(read(t, notation), "\n== "); connections != want {
		t.Errorf("%d connections, want %d", connections, want)
	}
}

func TestDifferencesNameTheirLine(t *testing.T) {
	f, err := Parse("f.txt", []byte("== a\n> ECHO x\n< \"x\"\n\n> GET k\n< nil\n> ECHO unrecorded\n"))
	if err != nil {
		t.Fatal(err)
	}
	const want = "f.txt:5: GET k\nwant nil\ngot  null\nf.txt:7: ECHO unrecorded\nwant \ngot  \"unrecorded\""
	if err := compare("f.txt", dialMock(), 3, f.Cases[0].Steps); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestRecord(t *testing.T) {
	want := read(t, notation)
	commands := slices.DeleteFunc(strings.Split(want, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimLeft(line, "23"), "<")
	})
	path := tempFile(t, strings.Join(commands, "\n"))
	if err := Record(path, dial); err != nil {
		t.Fatal(err)
	}
	if got := read(t, path); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFailedRecordLeavesTheFile(t *testing.T) {
	const text = "== a\n> ECHO x\n> GARBLE\n< +OK\n"
	for _, dial := range []func() (net.Conn, error){dial, func() (net.Conn, error) { return nil, errors.New("refused") }} {
		path := tempFile(t, text)
		if err := Record(path, dial); err == nil || read(t, path) != text {
			t.Errorf("got the error %v and the file %q", err, read(t, path))
		}
	}
}

func TestParseRefusesStrayLines(t *testing.T) {
	for _, text := range []string{"== a\n\n< +OK", "== a\n> PING\n4< +OK", "== a\n> PING\nprose", "== a\n\n>"} {
		if _, err := Parse("f.txt", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "f.txt:3: ") {
			t.Errorf("%q: got %v, want an error at f.txt:3", text, err)
		}
	}
}

func TestQuoteReadsBack(t *testing.T) {
	if got, want := Quote("SET", "a b", "", "it's", "\n"), `SET "a b" "" "it's" "\x0a"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for c := range 256 {
		b := string([]byte{byte(c)})
		args := []string{b, b + "x41" + b, `\` + b}
		line := Quote(args...)
		inline, _ := resp.SplitArgs([]byte(line))
		if !slices.Equal(Split(line), args) || !slices.EqualFunc(inline, args, func(a []byte, b string) bool { return string(a) == b }) {
			t.Errorf("%s read back as %q and, inline, as %q", line, Split(line), inline)
		}
	}
}
