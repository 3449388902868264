package compat

import (
	"slices"
	"strings"
)

func hashType() valueType {
	named := func(fields ...string) (args []string) {
		for _, field := range fields {
			args = append(args, field, field+"0")
		}
		return args
	}
	edges := []string{"", "0", "-1", "12", "127", "-409", "3276", "214748364", "-922337203685477580", "007", "\x00\r\n\xff", "张三", strings.Repeat("x", 63)}
	return valueType{name: "hash", write: "HSET", read: []string{"HGETALL"}, unordered: 2, samples: map[string][]string{
		"empty value":  {"field", ""},
		"small":        named(edges...),
		"compressible": named(series(500, "the same prefix %d")...),
		"long":         named("short", noise(5000), strings.Repeat("z", 200_000)),
		"large":        named(slices.Concat(series(3000, "f%d"), edges)...),
	}}
}
