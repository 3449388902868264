package resp

import (
	"fmt"
	"slices"
	"strconv"
)

// GoValue converts a reply to the plain types that server.Server.Do lists. An
// error becomes an E.
func GoValue[E ~string](v Value) any {
	switch v.Kind {
	case KindStatus, KindBulk, KindBigNumber:
		return string(v.Text)
	case KindVerbatim:
		return string(v.Text[len("txt:"):])
	case KindError:
		return E(v.Text)
	case KindInt:
		return v.Int
	case KindBool:
		return v.Int != 0
	case KindDouble:
		f, _ := strconv.ParseFloat(string(v.Text), 64) // the server printed it
		return f
	case KindArray, KindSet, KindPush:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = GoValue[E](item)
		}
		return items
	case KindMap:
		entries := make(map[string]any, len(v.Items)/2)
		for pair := range slices.Chunk(v.Items, 2) {
			entries[fmt.Sprint(GoValue[E](pair[0]))] = GoValue[E](pair[1])
		}
		return entries
	}
	return nil
}
