package posytest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/posydb/posy/store"
)

func describeHash(tx *store.Tx, name []byte) string {
	h, _ := tx.Hash(name)
	values := map[string][]byte{}
	for field, value := range h.All() {
		values[string(field)] = value
	}
	var pairs []string
	for _, field := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%q: %q", field, values[field]))
	}
	return "hash {" + strings.Join(pairs, ", ") + "}"
}
