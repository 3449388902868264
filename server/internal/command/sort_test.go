package command_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

// A LIMIT drops elements in batches, which must not show in the result.
func TestSortWithALimitIsPartOfTheWholeOrder(t *testing.T) {
	c, random := connect(t, start(t, server.Options{})), rand.New(rand.NewPCG(1, 2))
	var elements []string
	weights := map[string]int{}
	for _, n := range random.Perm(500) {
		element := fmt.Sprint("e", n)
		elements, weights[element] = append(elements, element), random.IntN(30)-15
		c.expect(fmt.Sprintf("MSET n:%s %d t:%[1]s longprefix%03[3]d", element, weights[element], weights[element]+15), "+OK")
	}
	c.expect("RPUSH l "+strings.Join(elements, " "), ":500")
	for options, compare := range map[string]func(a, b string) int{
		"ALPHA":             strings.Compare,
		"BY n:*":            func(a, b string) int { return cmp.Or(weights[a]-weights[b], strings.Compare(a, b)) },
		"BY n:* DESC":       func(b, a string) int { return cmp.Or(weights[a]-weights[b], strings.Compare(a, b)) },
		"BY t:* ALPHA":      func(a, b string) int { return weights[a] - weights[b] },
		"BY t:* ALPHA DESC": func(b, a string) int { return weights[a] - weights[b] },
	} {
		sorted := slices.SortedStableFunc(slices.Values(elements), compare)
		for _, limit := range [][2]int{{0, 1}, {0, 10}, {30, 40}, {100, 150}, {499, 1}, {0, 500}} {
			want := `["` + strings.Join(sorted[limit[0]:][:limit[1]], `", "`) + `"]`
			c.expect(fmt.Sprintf("SORT l %s LIMIT %d %d", options, limit[0], limit[1]), want)
		}
	}
}

func TestSortComparesPastAZeroByte(t *testing.T) {
	c := connect(t, start(t, server.Options{}))
	c.expect(`RPUSH l "a\x00c" "a\x00b" a`, ":3")
	c.expect("SORT l ALPHA", `["a", "a\x00b", "a\x00c"]`)
}

func TestSortStoresNoMoreThanMaxMemoryAllows(t *testing.T) {
	c := connect(t, start(t, server.Options{}))
	c.expect("SETRANGE v1 1000000 x", ":1000001")
	c.expect("RPUSH l"+strings.Repeat(" 1", 100), ":100")
	c.expect("SET d kept", "+OK")
	c.expect("CONFIG SET maxmemory 5mb", "+OK")
	c.expect("SORT l GET v* STORE d", "-OOM command not allowed when used memory > 'maxmemory'.")
	c.expect("GET d", `"kept"`)
	c.expect("SORT l GET v* LIMIT 0 2 STORE d", ":2")
}
