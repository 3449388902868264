package resp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/tidwall/redcon"
)

const crlf = "\r\n"

// maxDepth bounds the nesting of a reply, and with it the decoder's stack.
const maxDepth = 10_000

// Kind is the type of a reply.
type Kind uint8

// The kinds of reply, and the field of [Value] that holds each.
const (
	KindStatus    Kind = iota + 1 // Text
	KindError                     // Text, without the '-'
	KindInt                       // Int
	KindBulk                      // Text
	KindNull                      // RESP3's null
	KindNullBulk                  // RESP2's $-1
	KindNullArray                 // RESP2's *-1
	KindBool                      // Int, 1 or 0
	KindDouble                    // Text, as sent
	KindVerbatim                  // Text, with its format: "txt:..."
	KindBigNumber                 // Text
	KindArray                     // Items
	KindSet                       // Items
	KindMap                       // Items, keys and values in turn
	KindPush                      // Items
)

var kindOfPrefix = [256]Kind{
	'+': KindStatus, '-': KindError, ':': KindInt, '$': KindBulk, '_': KindNull,
	'#': KindBool, ',': KindDouble, '=': KindVerbatim, '(': KindBigNumber,
	'*': KindArray, '~': KindSet, '%': KindMap, '>': KindPush,
}

// Value is a decoded reply.
type Value struct {
	Kind  Kind
	Text  []byte
	Int   int64
	Items []Value
}

// ParseValue decodes the reply at the start of b and returns what follows it.
// The value's texts borrow b. The error is [io.EOF] if b is empty, and
// [io.ErrUnexpectedEOF] if it ends inside the reply.
func ParseValue(b []byte) (v Value, rest []byte, err error) {
	d := decoder{data: b}
	if v, err = d.value(0); err != nil {
		return Value{}, b, err
	}
	return v, d.data, nil
}

// ReadValue reads one reply, which owns its memory. The error is [io.EOF] if r
// ends before the reply, and [io.ErrUnexpectedEOF] if it ends inside it.
func ReadValue(r *bufio.Reader) (Value, error) {
	d := decoder{stream: r}
	return d.value(0)
}

// AppendCommand appends a request as a client sends it.
func AppendCommand(dst []byte, args ...string) []byte {
	dst = redcon.AppendArray(dst, len(args))
	for _, arg := range args {
		dst = redcon.AppendBulkString(dst, arg)
	}
	return dst
}

// decoder reads from stream if there is one, and from data otherwise.
type decoder struct {
	stream *bufio.Reader
	data   []byte
}

func (d *decoder) value(depth int) (Value, error) {
	if depth > maxDepth {
		return Value{}, errors.New("resp: reply is nested too deeply")
	}
	line, err := d.line()
	if err != nil {
		if errors.Is(err, io.EOF) && (depth > 0 || len(line) > 0) {
			err = io.ErrUnexpectedEOF
		}
		return Value{}, err
	}
	text, terminated := cutCRLF(line[1:])
	if !terminated {
		return Value{}, malformed(line)
	}
	n, isInt := ParseInt(text)
	isLength := isInt && n >= 0 && n < math.MaxInt/2

	switch kind := kindOfPrefix[line[0]]; {
	case kind == KindStatus, kind == KindError, kind == KindDouble, kind == KindBigNumber:
		return Value{Kind: kind, Text: text}, nil
	case kind == KindInt && isInt:
		return Value{Kind: kind, Int: n}, nil
	case kind == KindBool && string(text) == "t":
		return Value{Kind: kind, Int: 1}, nil
	case kind == KindBool && string(text) == "f", kind == KindNull && len(text) == 0:
		return Value{Kind: kind}, nil
	case kind == KindBulk && n == -1:
		return Value{Kind: KindNullBulk}, nil
	case kind == KindArray && n == -1:
		return Value{Kind: KindNullArray}, nil
	case (kind == KindBulk || kind == KindVerbatim) && isLength:
		return d.bulk(kind, int(n))
	case (kind == KindArray || kind == KindSet || kind == KindPush) && isLength:
		return d.aggregate(kind, int(n), depth)
	case kind == KindMap && isLength:
		return d.aggregate(kind, 2*int(n), depth)
	}
	return Value{}, malformed(line)
}

func (d *decoder) bulk(kind Kind, n int) (Value, error) {
	payload, err := d.take(n + len(crlf))
	if err != nil {
		return Value{}, err
	}
	if len(payload) < n+len(crlf) {
		return Value{}, io.ErrUnexpectedEOF
	}
	text, terminated := cutCRLF(payload)
	if !terminated {
		return Value{}, malformed(payload)
	}
	return Value{Kind: kind, Text: text}, nil
}

func (d *decoder) aggregate(kind Kind, n, depth int) (Value, error) {
	room := 64 // n is only a claim, but the bytes at hand can vouch for the outermost
	if depth == 0 {
		room = max(room, len(d.data)/len("_\r\n"))
	}
	items := make([]Value, 0, min(n, room))
	for range n {
		item, err := d.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	return Value{Kind: kind, Items: items}, nil
}

// line consumes up to and including the next LF.
func (d *decoder) line() ([]byte, error) {
	if d.stream != nil {
		return d.stream.ReadBytes('\n')
	}
	i := bytes.IndexByte(d.data, '\n')
	if i < 0 {
		return d.data, io.EOF
	}
	return d.take(i + 1)
}

// take consumes n bytes, or all that is left.
func (d *decoder) take(n int) ([]byte, error) {
	if d.stream != nil {
		if n > d.stream.Buffered() {
			return io.ReadAll(io.LimitReader(d.stream, int64(n)))
		}
		b := make([]byte, n)
		_, err := io.ReadFull(d.stream, b)
		return b, err
	}
	n = min(n, len(d.data))
	b := d.data[:n]
	d.data = d.data[n:]
	return b, nil
}

// cutCRLF removes a final CRLF, leaving no capacity for an append to write over.
func cutCRLF(b []byte) ([]byte, bool) {
	b, found := bytes.CutSuffix(b, []byte(crlf))
	return b[:len(b):len(b)], found
}

func malformed(b []byte) error { return fmt.Errorf("resp: malformed reply %.40q", b) }
