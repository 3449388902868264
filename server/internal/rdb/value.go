package rdb

import (
	"github.com/posydb/posy/store"
)

// The type bytes of the encodings that are written.
const (
	typeString    = 0
	typeSet       = 2
	typeSortedSet = 5
	typeModule    = 7
)

// An encoding is one of the forms that a type byte announces.
type encoding struct {
	name string
	// read makes the key hold the value, without a deadline. If it fails on a
	// payload, it must not have changed the key. It is nil if the store lacks the type.
	read func(d *decoder, key *store.Key)
}

var encodings = [256]encoding{
	typeString: {"string", readString},

	typeSet: {"set", readSet},
	11:      {"set", readIntset},
	20:      {"set", readListpackSet},

	3:             {"sorted set", readTextSortedSet},
	typeSortedSet: {"sorted set", readSortedSet},
	12:            {"sorted set", readZiplistSortedSet},
	17:            {"sorted set", readListpackSortedSet},

	6:          {name: "untagged module value"},
	typeModule: {"module value", readModule},

	1:  {name: "list"},
	10: {name: "list"}, // a ziplist
	14: {name: "list"}, // a quicklist of ziplists
	18: {name: "list"}, // a quicklist of listpacks

	4:  {name: "hash"},
	9:  {name: "hash"}, // a zipmap
	13: {name: "hash"}, // a ziplist
	16: {name: "hash"}, // a listpack
	22: {name: "hash with expiring fields"},
	23: {name: "hash with expiring fields"},
	24: {name: "hash with expiring fields"},
	25: {name: "hash with expiring fields"},

	15: {name: "stream"},
	19: {name: "stream"},
	21: {name: "stream"},
	26: {name: "stream"},
	27: {name: "stream"},
}

var writers = [...]struct {
	typeByte byte
	write    func(e *encoder, entry *store.Entry)
}{
	store.TypeString:    {typeString, writeString},
	store.TypeSet:       {typeSet, writeSet},
	store.TypeSortedSet: {typeSortedSet, writeSortedSet},
	store.TypeFilter:    {typeModule, writeFilter},
}

func (d *decoder) value(typeByte byte, key *store.Key) {
	switch encoding := &encodings[typeByte]; {
	case encoding.read != nil:
		encoding.read(d, key)
	case encoding.name != "":
		failf("type %d (%s) is %w", typeByte, encoding.name, ErrUnsupported)
	default:
		failf("type %d is unknown", typeByte)
	}
}
