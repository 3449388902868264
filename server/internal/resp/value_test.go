package resp

import (
	"bufio"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

// decodeBothWays checks that ParseValue and ReadValue agree about input.
func decodeBothWays(t *testing.T, input string) (v Value, rest string, err error) {
	t.Helper()
	v, unparsed, err := ParseValue([]byte(input))
	for _, source := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
		r := bufio.NewReader(source)
		read, readErr := ReadValue(r)
		unread, _ := io.ReadAll(r)
		if !reflect.DeepEqual(read, v) || !reflect.DeepEqual(readErr, err) || err == nil && string(unread) != string(unparsed) {
			t.Errorf("%.60q: parsed %v, %v; read %v, %v", input, v, err, read, readErr)
		}
	}
	return v, string(unparsed), err
}

func TestDecodeValues(t *testing.T) {
	one, null := Value{Kind: KindInt, Int: 1}, Value{Kind: KindNull}
	for input, want := range map[string]Value{
		"+OK\r\n":                 {Kind: KindStatus, Text: []byte("OK")},
		"-ERR no\r\n":             {Kind: KindError, Text: []byte("ERR no")},
		":-12\r\n":                {Kind: KindInt, Int: -12},
		"$4\r\na\r\nb\r\n":        {Kind: KindBulk, Text: []byte("a\r\nb")},
		"$0\r\n\r\n":              {Kind: KindBulk, Text: []byte{}},
		"_\r\n":                   null,
		"$-1\r\n":                 {Kind: KindNullBulk},
		"*-1\r\n":                 {Kind: KindNullArray},
		"#t\r\n":                  {Kind: KindBool, Int: 1},
		"#f\r\n":                  {Kind: KindBool},
		",1.5\r\n":                {Kind: KindDouble, Text: []byte("1.5")},
		"=5\r\ntxt:a\r\n":         {Kind: KindVerbatim, Text: []byte("txt:a")},
		"(123\r\n":                {Kind: KindBigNumber, Text: []byte("123")},
		"%1\r\n:1\r\n_\r\n":       {Kind: KindMap, Items: []Value{one, null}},
		">1\r\n:1\r\n":            {Kind: KindPush, Items: []Value{one}},
		"*2\r\n~1\r\n:1\r\n_\r\n": {Kind: KindArray, Items: []Value{{Kind: KindSet, Items: []Value{one}}, null}},
	} {
		if got, rest, err := decodeBothWays(t, input+"rest"); err != nil || rest != "rest" || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %q, %v; want %v", input, got, rest, err, want)
		}
		wantErr := io.EOF
		for n := range len(input) {
			if _, _, err := decodeBothWays(t, input[:n]); !errors.Is(err, wantErr) {
				t.Errorf("%q: got %v, want %v", input[:n], err, wantErr)
			}
			wantErr = io.ErrUnexpectedEOF
		}
	}
}

func TestDecodeRefusesBadReplies(t *testing.T) {
	for _, input := range []string{
		"\n", "\r\n", "+OK\n", "?\r\n", ":x\r\n", "#x\r\n", "_x\r\n", "$-2\r\n", "~-1\r\n", "$1\r\nabc",
		"$9223372036854775807\r\n", "%9223372036854775807\r\n", "$999999999999\r\n", "*999999999999\r\n",
		strings.Repeat("*1\r\n", maxDepth+1) + "_\r\n",
	} {
		if v, _, err := decodeBothWays(t, input); err == nil {
			t.Errorf("%.60q: got kind %d, want an error", input, v.Kind)
		}
	}
}
