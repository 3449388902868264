package posytest

import "github.com/posydb/posy/store"

func describeHash(*store.Tx, []byte) string { return "" }
