package server_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/posydb/posy/server"
	"github.com/posydb/posy/server/internal/resp"
)

// A savedKey is what Redis 8.8 with RedisBloom held when it wrote the file.
type savedKey struct {
	DB        int
	Key, Type string
	Deadline  int64 `json:"expire_at_ms"`

	Value         string
	Binary        []byte `json:"value_base64"`
	Fields        map[string]string
	Elements      []string
	Members       []any // names, or pairs of a name and a score
	Info          []any
	Items         []string
	NumberedItems int `json:"numbered_items"` // item:0, item:1 and so on
}

func TestFileFromRedisLoadsWhole(t *testing.T) {
	const fixture = "testdata/redis-8.8-all-types"
	file, err := os.ReadFile(fixture + ".rdb")
	check(t, err)
	listing, err := os.ReadFile(fixture + ".json")
	check(t, err)
	var keys []savedKey
	check(t, json.Unmarshal(listing, &keys))
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), file, 0o600))

	for range 2 { // the second start reads the file that the first has saved
		srv := start(t, server.Options{Dir: dir})
		c, perDB := dial(t, srv, "tcp"), map[int]int{}
		for _, key := range keys {
			c.want(fmt.Sprint("SELECT ", key.DB), "+OK")
			c.want("TYPE "+key.Key, "+"+key.Type)
			c.want("PEXPIRETIME "+key.Key, fmt.Sprint(":", cmp.Or(key.Deadline, -1)))
			key.wantValue(c)
			perDB[key.DB]++
		}
		for db := range 16 {
			c.want(fmt.Sprint("SELECT ", db), "+OK")
			c.want("DBSIZE", fmt.Sprint(":", perDB[db]))
		}
		c.want("SAVE", "+OK")
		check(t, srv.Close())
	}
}

func (k savedKey) wantValue(c client) {
	do := func(args ...string) resp.Value {
		reply, err := c.Do(args...)
		check(c.t, err)
		return reply
	}
	var got, want any
	switch k.Type {
	case "string":
		got, want = strconv.Quote(string(do("GET", k.Key).Text)), strconv.Quote(k.Value+string(k.Binary))
	case "list":
		got, want = textsOf(do("LRANGE", k.Key, "0", "-1")), k.Elements
	case "set":
		got, want = slices.Sorted(slices.Values(textsOf(do("SMEMBERS", k.Key)))), k.Members
	case "zset":
		got, want = slices.Collect(slices.Chunk(textsOf(do("ZRANGE", k.Key, "0", "-1", "WITHSCORES")), 2)), k.Members
	case "hash":
		fields := map[string]string{}
		for pair := range slices.Chunk(textsOf(do("HGETALL", k.Key)), 2) {
			fields[pair[0]] = pair[1]
		}
		got, want = fields, k.Fields
	default:
		got, want = resp.GoValue[string](do("BF.INFO", k.Key)), k.Info
		for i := range k.NumberedItems {
			k.Items = append(k.Items, "item:"+strconv.Itoa(i))
		}
		for _, item := range k.Items {
			c.want("BF.EXISTS "+k.Key+" "+item, ":1")
		}
	}
	if got, want := asJSON(c.t, got), asJSON(c.t, want); got != want {
		c.t.Errorf("%s is %.300s, want %.300s", k.Key, got, want)
	}
}

func textsOf(reply resp.Value) (texts []string) {
	for _, item := range reply.Items {
		texts = append(texts, string(item.Text))
	}
	return texts
}

func asJSON(t *testing.T, v any) string {
	text, err := json.Marshal(v)
	check(t, err)
	return string(text)
}
