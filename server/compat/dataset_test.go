package compat

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/posydb/posy/server/internal/resp"
	"github.com/posydb/posy/server/internal/transcript"
)

// A valueType is one type's part of the data that moves between servers.
// Filters are left out, since conda-forge's Redis and Valkey have none.
type valueType struct {
	name      string              // as TYPE gives it
	write     string              // the command that takes a key and then a sample
	samples   map[string][]string // between them, they reach every encoding in all three servers
	read      []string            // the command that gives the whole value, less its key
	unordered int                 // the reply to read is sorted in runs of this many

	// These stand in for write and read where one command is not enough.
	put      func(n node, key string, sample []string)
	describe func(n node, key string) string
}

func (vt valueType) store(n node, key string, sample []string) {
	n.t.Helper()
	if vt.put != nil {
		vt.put(n, key, sample)
		return
	}
	n.do(slices.Concat([]string{vt.write, key}, sample)...)
}

func (vt valueType) load(n node, key string) string {
	n.t.Helper()
	if vt.describe != nil {
		return vt.describe(n, key)
	}
	reply := n.do(slices.Insert(slices.Clone(vt.read), 1, key)...)
	if vt.unordered > 0 {
		byFirst := func(a, b []resp.Value) int { return bytes.Compare(a[0].Text, b[0].Text) }
		reply.Items = slices.Concat(slices.SortedFunc(slices.Chunk(reply.Items, vt.unordered), byFirst)...)
	}
	return string(appendRaw(nil, reply))
}

var valueTypes = sync.OnceValue(newValueTypes)

func newValueTypes() []valueType {
	integers := []string{"0", "-1", "12", "13", "127", "128", "-129", "4095", "-4097", "32767", "32768", "-8388609", "2147483647", "2147483648", "-9223372036854775808", "9223372036854775807"}
	awkward := []string{"", "007", "+1", "-0", "1.0", " 1", "9223372036854775808", "\x00\r\n\xff", "张三", strings.Repeat("x", 63), strings.Repeat("y", 64)}
	texts := map[string][]string{
		"compressible": {strings.Repeat("abcdefgh", 20_000)},
		"14 bits":      {noise(16_383)},
		"32 bits":      {noise(16_384)},
		"large":        {noise(200_000)},
	}
	for i, text := range slices.Concat(integers, awkward) {
		texts[strconv.Itoa(i)] = []string{text}
	}
	return []valueType{
		{name: "string", write: "SET", read: []string{"GET"}, samples: texts},
		{name: "set", write: "SADD", read: []string{"SMEMBERS"}, unordered: 1, samples: map[string][]string{
			"16 bits":        {"-3", "1", "32767"},
			"32 bits":        {"-3", "32768"},
			"64 bits":        integers,
			"small":          slices.Concat(integers, awkward),
			"compressible":   series(100, "the same prefix %d"),
			"long members":   {noise(5000), strings.Repeat("z", 20_000)},
			"large integers": series(3000, "%d"),
			"large mixed":    slices.Concat(series(3000, "%d"), series(3000, "m%d"), awkward),
		}},
		{name: "zset", write: "ZADD", read: []string{"ZRANGE", "0", "-1", "WITHSCORES"}, samples: map[string][]string{
			"small":        scored(slices.Concat(integers, awkward)),
			"compressible": scored(series(100, "the same prefix %d")),
			"long members": scored([]string{noise(5000), strings.Repeat("z", 20_000)}),
			"large":        scored(slices.Concat(series(3000, "m%d"), integers, awkward)),
		}},
		hashType(),
		streamType(),
		listType(),
	}
}

func series(n int, format string) (items []string) {
	for i := range n {
		items = append(items, fmt.Sprintf(format, i))
	}
	return items
}

func scored(members []string) (args []string) {
	scores := []float64{0, 1, -1, 0.1, 1.0 / 3, 4096, 1e17, 1 << 53, -1e-300, math.MaxFloat64, math.SmallestNonzeroFloat64, math.Inf(1), math.Inf(-1)}
	for i, member := range members {
		args = append(args, fmt.Sprint(scores[i%len(scores)]), member)
	}
	return args
}

// noise returns bytes that do not compress.
func noise(n int) string {
	text := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	return string(text)
}

const binaryKey = "\x00\r\n\xff {tag}"

var usedDatabases = []string{"0", "1", "15"}

// A node is a connection to any of the servers. An error reply fails the test.
type node struct {
	t    *testing.T
	addr string
	conn *transcript.Conn
}

func (n node) do(args ...string) resp.Value {
	n.t.Helper()
	reply, err := n.conn.Do(args...)
	if err != nil || reply.Kind == resp.KindError {
		n.t.Fatalf("%.40q at %s: %s, %v", args[:min(3, len(args))], n.addr, reply.Text, err)
	}
	return reply
}

// fill deals the samples out among the databases, with a deadline on every other key.
func (n node) fill(databases ...string) contents {
	n.t.Helper()
	for i, db := range databases {
		n.do("SELECT", db)
		for _, key := range []string{"", "12", binaryKey, strings.Repeat("key", 100)} {
			n.do("SET", key, db)
		}
		for _, vt := range valueTypes() {
			for name, sample := range vt.samples {
				key := vt.name + ":" + name
				if len(key)%len(databases) != i {
					continue
				}
				vt.store(n, key, sample)
				if len(key)%2 == 0 {
					n.do("PEXPIREAT", key, strconv.FormatInt(4102444800123+int64(len(key))*3_600_000, 10))
				}
			}
		}
	}
	return n.contents(databases...)
}

// eachKey calls visit with the key's database selected.
func (n node) eachKey(databases []string, visit func(db, key string)) {
	n.t.Helper()
	for _, db := range databases {
		n.do("SELECT", db)
		for _, key := range n.do("KEYS", "*").Items {
			visit(db, string(key.Text))
		}
	}
}

// contents holds keys by database and name.
type contents map[[2]string]content

type content struct {
	value    string // with its type
	deadline int64  // in milliseconds, or -1
}

func (n node) contents(databases ...string) contents {
	n.t.Helper()
	all, types := contents{}, valueTypes()
	n.eachKey(databases, func(db, key string) {
		name := string(n.do("TYPE", key).Text)
		vt := types[slices.IndexFunc(types, func(vt valueType) bool { return vt.name == name })]
		all[[2]string{db, key}] = content{name + " " + vt.load(n, key), n.do("PEXPIRETIME", key).Int}
	})
	return all
}

// appendRaw describes a RESP2 reply without escapes, which are slow under the race detector.
func appendRaw(text []byte, v resp.Value) []byte {
	if v.Kind == resp.KindArray {
		text = append(text, '[')
		for _, item := range v.Items {
			text = appendRaw(text, item)
		}
		return append(text, ']')
	}
	if v.Kind != resp.KindBulk {
		return append(append(text, transcript.Render(v)...), ' ')
	}
	return append(append(append(strconv.AppendInt(text, int64(len(v.Text)), 10), '$'), v.Text...), ' ')
}

// wantContents lets deadlines differ by up to slack milliseconds.
func wantContents(t *testing.T, where string, got, want contents, slack int64) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Errorf("%s: %d keys, want %d", where, len(got), len(want))
	}
	for key, w := range want {
		if g := got[key]; g.value != w.value || max(g.deadline-w.deadline, w.deadline-g.deadline) > slack {
			t.Errorf("%s: %.40q is %.200q until %d, want %.200q until %d", where, key, g.value, g.deadline, w.value, w.deadline)
		}
	}
}
