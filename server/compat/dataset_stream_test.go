package compat

import (
	"slices"
	"strings"

	"github.com/posydb/posy/server/internal/resp"
)

// streamType has samples that are commands, with $key for the key.
func streamType() valueType {
	const maxID = "18446744073709551615-18446744073709551615"
	groups := []string{
		"XGROUP CREATE $key g 0", "XGROUP CREATE $key late $ ENTRIESREAD 2", "XGROUP CREATE $key \x00\xff 5-5",
		"XREADGROUP GROUP g bo COUNT 150 STREAMS $key >", "XREADGROUP GROUP g ann COUNT 5 STREAMS $key >",
		"XGROUP CREATECONSUMER $key g idle", "XACK $key g 7-2", "XCLAIM $key g 12 0 7-3 TIME 1000 RETRYCOUNT 70000",
		"XDEL $key 7-4 7-100 7-299", "XTRIM $key MINID 7-1",
	}
	var sizes []string
	for _, size := range []int{0, 63, 64, 125, 126, 4095, 4096, 16_377, 16_378, 16_379, 200_000} {
		sizes = append(sizes, "XADD $key * f "+strings.ReplaceAll(noise(size), " ", "_"))
	}
	return valueType{name: "stream", put: runSample, describe: describeStream, samples: map[string][]string{
		"never used": {"XGROUP CREATE $key g $ MKSTREAM"},
		"emptied":    {"XADD $key 1 f v", "XDEL $key 1", "XSETID $key 9-9 ENTRIESADDED 5000000000 MAXDELETEDID 4-4"},
		"far IDs": {
			"XADD $key 0-1 f v", "XADD $key 1-40000 f v", "XADD $key 5000-0 f v", "XADD $key 70000-5000000000 f v",
			"XADD $key 9223372036854775809-1 f v", "XADD $key " + maxID + " f v",
		},
		"changing fields": {"XADD $key 1 a 1 b -129", "XADD $key 2 b 007 a 2147483648", "XADD $key 3 7 x 7 y 7 z", "XADD $key 4 a \r\n b 张三"},
		"many fields":     {"XADD $key 1 " + strings.Join(series(40_000, "f%[1]d %[1]d"), " ")},
		"long values":     sizes,
		"groups":          slices.Concat(series(300, "XADD $key 7-%[1]d f the-same-prefix-%[1]d"), groups),
	}}
}

func runSample(n node, key string, commands []string) {
	n.t.Helper()
	for _, command := range commands {
		args := strings.Split(command, " ")
		args[slices.Index(args, "$key")] = key
		n.do(args...)
	}
}

func describeStream(n node, key string) string {
	n.t.Helper()
	return string(appendRaw(nil, portable(n.do("XINFO", "STREAM", key, "FULL", "COUNT", "0"))))
}

// portable drops the fields of XINFO that tell of a server's layout, that only
// Redis 8 has, or that each server estimates in its own way.
func portable(v resp.Value) resp.Value {
	if len(v.Items) == 0 {
		return v
	}
	own := []string{"radix-tree-", "idmp-", "pids-", "iids-", "nacked-", "lag"}
	kept := make([]resp.Value, 0, len(v.Items))
	for i := 0; i < len(v.Items); i++ {
		if slices.ContainsFunc(own, func(prefix string) bool { return strings.HasPrefix(string(v.Items[i].Text), prefix) }) {
			i++
		} else {
			kept = append(kept, portable(v.Items[i]))
		}
	}
	v.Items = kept
	return v
}
