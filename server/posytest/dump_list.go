package posytest

import "github.com/posydb/posy/store"

func describeList(*store.Tx, []byte) string { return "" }
