package rdb

import "github.com/posydb/posy/store"

func writeStream(*encoder, *store.Entry) {}

const typeStream = 21

func streamReader(byte) func(*decoder, *store.Key) { return nil }
