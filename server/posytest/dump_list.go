package posytest

import (
	"fmt"
	"strings"

	"github.com/posydb/posy/store"
)

func describeList(tx *store.Tx, name []byte) string {
	list, _ := tx.List(name)
	var elements []string
	for element := range list.All() {
		elements = append(elements, fmt.Sprintf("%q", element))
	}
	return "list [" + strings.Join(elements, ", ") + "]"
}
