package posytest

import "github.com/posydb/posy/store"

func describeStream(*store.Tx, []byte) string { return "" }
