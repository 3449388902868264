package compat

import (
	"slices"
	"strings"
)

func listType() valueType {
	edges := []string{"", "0", "-1", "127", "128", "-4097", "32768", "-8388609", "2147483648", "-9223372036854775808", "007", "\x00\r\n\xff", "a", "a"}
	return valueType{name: "list", write: "RPUSH", read: []string{"LRANGE", "0", "-1"}, samples: map[string][]string{
		"one empty":     {""},
		"small":         edges,
		"compressible":  series(300, "the same prefix %d"),
		"long elements": {"short", noise(5000), strings.Repeat("z", 200_000), noise(9000), "short"},
		"many nodes":    slices.Concat(series(5000, "e%d"), edges, series(5000, "%d")),
	}}
}
