package transcript

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/posydb/posy/server/internal/resp"
)

var (
	wordPattern   = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s\v]+)`)
	escapePattern = regexp.MustCompile(`\\(x[[:xdigit:]]{2}|.)`)
)

// Split cuts a command line into arguments. Unlike in an inline request, a
// quote counts only at the start of a word, and the named escapes are \n, \r
// and \t.
func Split(line string) []string {
	var args []string
	for _, word := range wordPattern.FindAllStringSubmatch(line, -1) {
		doubleQuoted, singleQuoted, bare := word[1], word[2], word[3]
		args = append(args, escapePattern.ReplaceAllStringFunc(doubleQuoted, unescape)+singleQuoted+bare)
	}
	return args
}

func unescape(sequence string) string {
	code := sequence[1:]
	if i := strings.Index("nrt", code); i >= 0 {
		return "\n\r\t"[i : i+1]
	}
	if b, err := hex.DecodeString(code[1:]); err == nil && len(b) == 1 {
		return string(b)
	}
	return code
}

// Quote returns the command line for args, with quotes only where needed.
func Quote(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quote([]byte(arg))
		if arg != "" && len(words[i]) == len(arg)+len(`""`) && !strings.ContainsAny(arg, " '") {
			words[i] = arg
		}
	}
	return strings.Join(words, " ")
}

func quote(text []byte) string {
	quoted := []byte{'"'}
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case c < ' ' || c > '~':
			quoted = fmt.Appendf(quoted, `\x%02x`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// Render shows a reply on one line:
//
//	+OK  -ERR text  :1                 status, error, integer
//	"a\x00"  ="txt:text"               bulk string, verbatim string
//	nil  nil[]  null                   RESP2's null bulk and null array, RESP3's null
//	[a, b]  ~[a, b]  >[a, b]  {k: v}   array, set (sorted), push, map
//	,1.5  #t  (123                     double, boolean, big number
func Render(v resp.Value) string { return render(v, false) }

// RenderSorted is like [Render], but sorts the outermost elements or pairs.
func RenderSorted(v resp.Value) string { return render(v, true) }

func render(v resp.Value, sorted bool) string {
	switch v.Kind {
	case resp.KindStatus:
		return "+" + plain(v.Text)
	case resp.KindError:
		return "-" + plain(v.Text)
	case resp.KindDouble:
		return "," + plain(v.Text)
	case resp.KindBigNumber:
		return "(" + plain(v.Text)
	case resp.KindInt:
		return fmt.Sprintf(":%d", v.Int)
	case resp.KindBool:
		if v.Int != 0 {
			return "#t"
		}
		return "#f"
	case resp.KindBulk:
		return quote(v.Text)
	case resp.KindVerbatim:
		return "=" + quote(v.Text)
	case resp.KindNull:
		return "null"
	case resp.KindNullBulk:
		return "nil"
	case resp.KindNullArray:
		return "nil[]"
	case resp.KindArray:
		return "[" + list(v.Items, 1, sorted) + "]"
	case resp.KindSet:
		return "~[" + list(v.Items, 1, true) + "]"
	case resp.KindPush:
		return ">[" + list(v.Items, 1, sorted) + "]"
	case resp.KindMap:
		return "{" + list(v.Items, 2, sorted) + "}"
	}
	return fmt.Sprintf("(kind %d)", v.Kind)
}

// list renders items singly, or as pairs if width is 2.
func list(items []resp.Value, width int, sorted bool) string {
	var entries []string
	for group := range slices.Chunk(items, width) {
		entry := Render(group[0])
		if len(group) > 1 {
			entry += ": " + Render(group[1])
		}
		entries = append(entries, entry)
	}
	if sorted {
		slices.Sort(entries)
	}
	return strings.Join(entries, ", ")
}

// plain makes unquoted text fit a transcript's line: valid UTF-8 with no
// trailing space.
func plain(text []byte) string {
	var shown []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			shown = fmt.Appendf(shown, `\x%02x`, text[0])
		} else {
			shown = append(shown, text[:size]...)
		}
		text = text[size:]
	}
	return strings.TrimRightFunc(string(shown), unicode.IsSpace)
}
