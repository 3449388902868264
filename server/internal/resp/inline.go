package resp

import (
	"bytes"
	"encoding/hex"
	"strings"
)

// SplitArgs splits a line into words as Redis splits an inline command, and
// reports whether its quotes are balanced. The words do not borrow line.
//
// Double quotes know the escapes \xHH, \n, \r, \t, \b and \a, and a backslash
// before any other byte stands for that byte. Single quotes know only \'. A
// closing quote must end its word.
func SplitArgs(line []byte) ([][]byte, bool) {
	return appendWords(nil, bytes.Clone(line))
}

// appendWords appends the words of line, unquoting them in place.
func appendWords(words [][]byte, line []byte) ([][]byte, bool) {
	for {
		for len(line) > 0 && isSpace(line[0]) {
			line = line[1:]
		}
		if len(line) == 0 {
			return words, true
		}
		n := 0
		for n < len(line) && !endsBareText(line[n]) {
			n++
		}
		word := line[:n]
		line = line[n:]
		if len(line) > 0 && !isSpace(line[0]) {
			var closed bool
			word, line, closed = appendQuoted(word, line[1:], line[0])
			if !closed || len(line) > 0 && !isSpace(line[0]) {
				return nil, false
			}
		}
		words = append(words, word[:len(word):len(word)])
	}
}

// appendQuoted appends the text up to the closing quote, and returns what follows.
func appendQuoted(word, text []byte, quote byte) (_, rest []byte, closed bool) {
	for len(text) > 0 {
		c, size := text[0], 1
		switch {
		case c == quote:
			return word, text[1:], true
		case c == '\\' && len(text) > 1 && (quote == '"' || text[1] == quote):
			c, size = unescape(text)
		}
		word, text = append(word, c), text[size:]
	}
	return nil, nil, false
}

// unescape decodes the backslash sequence at the start of text.
func unescape(text []byte) (c byte, size int) {
	if text[1] == 'x' && len(text) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], text[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// endsBareText leaves out \v and \f, which are spaces only between words.
func endsBareText(c byte) bool {
	return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '"' || c == '\''
}
