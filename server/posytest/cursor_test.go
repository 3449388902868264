package posytest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/posydb/posy/server/posytest"
)

func TestAwkwardCursors(t *testing.T) {
	for _, kind := range []struct {
		scan        []string
		add, remove func(name string) []string
		width       int
	}{
		{[]string{"SCAN"}, func(n string) []string { return []string{"SET", n, "v"} }, func(n string) []string { return []string{"DEL", n} }, 1},
		{[]string{"SSCAN", "k"}, func(n string) []string { return []string{"SADD", "k", n} }, func(n string) []string { return []string{"SREM", "k", n} }, 1},
		{[]string{"ZSCAN", "k"}, func(n string) []string { return []string{"ZADD", "k", "1", n} }, func(n string) []string { return []string{"ZREM", "k", n} }, 2},
	} {
		for _, size := range []int{0, 1, 5, 600} {
			t.Run(fmt.Sprint(kind.scan[0], size), func(t *testing.T) {
				srv := posytest.Start(t, posytest.AwkwardCursors(), posytest.Seed(1))
				for i := range size {
					srv.Do(kind.add(fmt.Sprint("stays", i))...)
					srv.Do(kind.add(fmt.Sprint("leaves", i))...)
				}
				c, seen, emptyPages := connect(t, srv), map[string]int{}, 0
				for cursor, pages := "0", 0; pages == 0 || cursor != "0"; pages++ {
					reply, err := c.Do(append(kind.scan, cursor)...)
					if err != nil || pages > 3*size {
						t.Fatalf("page %d: %v", pages, err)
					}
					if cursor = string(reply.Items[0].Text); len(reply.Items[1].Items) == 0 && cursor != "0" {
						emptyPages++
					}
					for element := range slices.Chunk(reply.Items[1].Items, kind.width) {
						seen[string(element[0].Text)]++
					}
					srv.Do(kind.remove(fmt.Sprint("leaves", pages))...)
				}
				duplicates := 0
				for i := range size {
					times := seen[fmt.Sprint("stays", i)]
					if times == 0 {
						t.Errorf("stays%d was missed", i)
					}
					duplicates += times - 1
				}
				equal(t, emptyPages > 0, size > 0)
				equal(t, duplicates > 0, size > 0)
			})
		}
	}
}
