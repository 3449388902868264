package server

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/posydb/posy/server/internal/resp"
)

// Error is an error reply. Its first word is a code, such as ERR or WRONGTYPE.
type Error string

func (e Error) Error() string { return string(e) }

func goValue(v resp.Value) any {
	switch v.Kind {
	case resp.KindStatus, resp.KindBulk, resp.KindBigNumber:
		return string(v.Text)
	case resp.KindVerbatim:
		return string(v.Text[len("txt:"):])
	case resp.KindError:
		return Error(v.Text)
	case resp.KindInt:
		return v.Int
	case resp.KindBool:
		return v.Int != 0
	case resp.KindDouble:
		f, _ := strconv.ParseFloat(string(v.Text), 64) // the server printed it
		return f
	case resp.KindArray, resp.KindSet, resp.KindPush:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = goValue(item)
		}
		return items
	case resp.KindMap:
		entries := make(map[string]any, len(v.Items)/2)
		for pair := range slices.Chunk(v.Items, 2) {
			entries[fmt.Sprint(goValue(pair[0]))] = goValue(pair[1])
		}
		return entries
	}
	return nil
}
