package lua51

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func stringFunctions() functions {
	return functions{
		"byte":    stringByte,
		"char":    stringChar,
		"dump":    stringDump,
		"find":    func(l *lua.LState) int { return search(l, true) },
		"format":  stringFormat,
		"gfind":   stringGMatch,
		"gmatch":  stringGMatch,
		"gsub":    stringGSub,
		"len":     func(l *lua.LState) int { return push(l, lua.LNumber(len(CheckString(l, 1)))) },
		"lower":   swapCase('A', 'Z'),
		"match":   func(l *lua.LState) int { return search(l, false) },
		"rep":     stringRep,
		"reverse": stringReverse,
		"sub":     stringSub,
		"upper":   swapCase('a', 'z'),
	}
}

// optPosition returns argument n as a position in s, from 0 to len(s)+1. A
// negative one counts from the end.
func optPosition(l *lua.LState, n int, s string, fallback int) int {
	position := int64(fallback)
	if l.Get(n) != lua.LNil {
		position = toInteger(CheckNumber(l, n))
	}
	if position < 0 {
		position += int64(len(s)) + 1
	}
	return int(min(max(position, 0), int64(len(s))+1))
}

func substring(s string, first, last int) string {
	first, last = max(first, 1), min(last, len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func stringSub(l *lua.LState) int {
	s := CheckString(l, 1)
	CheckNumber(l, 2)
	return push(l, lua.LString(substring(s, optPosition(l, 2, s, 1), optPosition(l, 3, s, -1))))
}

func stringByte(l *lua.LState) int {
	s := CheckString(l, 1)
	first := optPosition(l, 2, s, 1)
	s = substring(s, first, optPosition(l, 3, s, first))
	if len(s)+l.GetTop() > maxValues {
		Errorf(l, "stack overflow (string slice too long)")
	}
	for i := range len(s) {
		l.Push(lua.LNumber(s[i]))
	}
	return len(s)
}

func stringChar(l *lua.LState) int {
	text := make([]byte, l.GetTop())
	for i := range text {
		c := checkInt(l, i+1)
		if c < 0 || c > 255 {
			ArgError(l, i+1, "invalid value")
		}
		text[i] = byte(c)
	}
	return push(l, lua.LString(text))
}

func stringDump(l *lua.LState) int {
	checkFunction(l, 1)
	Errorf(l, "unable to dump given function")
	return 0
}

// swapCase changes the case of the ASCII letters in a range, and of no other bytes.
func swapCase(first, last byte) lua.LGFunction {
	return func(l *lua.LState) int {
		text := []byte(CheckString(l, 1))
		for i, c := range text {
			if first <= c && c <= last {
				text[i] ^= 0x20
			}
		}
		return push(l, lua.LString(text))
	}
}

func stringRep(l *lua.LState) int {
	s, count := CheckString(l, 1), max(toInteger(CheckNumber(l, 2)), 0)
	count = min(count, MaxStringSize+1)
	CheckSize(l, int(min(int64(len(s))*count, MaxStringSize+1)))
	return push(l, lua.LString(strings.Repeat(s, int(count))))
}

func stringReverse(l *lua.LState) int {
	text := []byte(CheckString(l, 1))
	slices.Reverse(text)
	return push(l, lua.LString(text))
}

// search is string.find, or else string.match.
func search(l *lua.LState, find bool) int {
	s, pattern := CheckString(l, 1), CheckString(l, 2)
	from := min(max(optPosition(l, 3, s, 1)-1, 0), len(s))
	if find && (l.ToBool(4) || !strings.ContainsAny(beforeNUL(pattern), "^$*+?.([%-")) {
		i := strings.Index(s[from:], pattern)
		if i < 0 {
			return push(l, lua.LNil)
		}
		return push(l, lua.LNumber(from+i+1), lua.LNumber(from+i+len(pattern)))
	}
	pattern, anchored := strings.CutPrefix(pattern, "^")
	m := matcher{l: l, subject: s, pattern: beforeNUL(pattern)}
	switch {
	case !m.search(from, anchored):
		return push(l, lua.LNil)
	case find:
		return push(l, lua.LNumber(m.start+1), lua.LNumber(m.end)) + m.pushCaptures(0)
	}
	return m.pushCaptures(1)
}

func stringGMatch(l *lua.LState) int {
	m, from := &matcher{subject: CheckString(l, 1), pattern: beforeNUL(CheckString(l, 2))}, 0
	return push(l, goFunction(func(l *lua.LState) int {
		if m.l = l; !m.search(from, false) {
			return 0
		}
		from = max(m.end, m.start+1)
		return m.pushCaptures(1)
	}))
}

func stringGSub(l *lua.LState) int {
	s := CheckString(l, 1)
	pattern, anchored := strings.CutPrefix(CheckString(l, 2), "^")
	limit := optInt(l, 4, len(s)+1)
	template, isTemplate := ToString(l.Get(3))
	if kind := l.Get(3).Type(); !isTemplate && kind != lua.LTFunction && kind != lua.LTTable {
		ArgError(l, 3, "string/function/table expected")
	}
	if anchored {
		limit = min(limit, 1)
	}
	m, out := matcher{l: l, subject: s, pattern: beforeNUL(pattern)}, builder{l: l}
	count, copied := 0, 0
	for from := 0; count < limit && m.search(from, anchored); from = max(m.end, m.start+1) {
		out.add(s[copied:m.start])
		if isTemplate {
			m.expand(&out, template)
		} else {
			out.add(m.lookUp(l.Get(3)))
		}
		count, copied = count+1, m.end
	}
	out.add(s[copied:])
	return push(l, out.value(), lua.LNumber(count))
}

// expand writes a replacement in which %0 to %9 stand for captures.
func (m *matcher) expand(out *builder, template string) {
	for {
		literal, rest, found := strings.Cut(template, "%")
		out.add(literal)
		switch {
		case !found:
			return
		case rest == "":
			out.add("\x00")
			return
		case rest[0] == '0':
			out.add(m.subject[m.start:m.end])
		case isDigit(rest[0]):
			text, _ := ToString(m.capture(int(rest[0] - '1')))
			out.add(text)
		default:
			out.add(rest[:1])
		}
		template = rest[1:]
	}
}

// lookUp returns the replacement that a function or a table gives for the match.
func (m *matcher) lookUp(source lua.LValue) string {
	var v lua.LValue
	if source.Type() == lua.LTFunction {
		m.l.Push(source)
		v = callPushed(m.l, m.pushCaptures(1))
	} else {
		v = m.l.GetTable(source, m.capture(0))
	}
	if lua.LVIsFalse(v) {
		return m.subject[m.start:m.end]
	}
	text, ok := ToString(v)
	if !ok {
		Errorf(m.l, "invalid replacement value (a %s)", v.Type())
	}
	return text
}

// builder builds a string of at most MaxStringSize bytes.
type builder struct {
	l    *lua.LState
	text strings.Builder
}

func (b *builder) add(s string) {
	CheckSize(b.l, b.text.Len()+len(s))
	b.text.Grow(len(s)) // doubles, so leaves less garbage than a write would
	b.text.WriteString(s)
}

func (b *builder) value() lua.LString { return lua.LString(b.text.String()) }

// beforeNUL returns what C would see of a string.
func beforeNUL(s string) string {
	s, _, _ = strings.Cut(s, "\x00")
	return s
}
