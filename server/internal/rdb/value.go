package rdb

import (
	"github.com/posydb/posy/store"
)

// The type bytes of the encodings that are written.
const (
	typeString    = 0
	typeList      = 1
	typeSet       = 2
	typeHash      = 4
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

	typeList: {"list", readList},
	10:       {"list", readZiplistList},
	14:       {"list", readZiplistQuicklist},
	18:       {"list", readQuicklist},

	typeHash: {"hash", readHash},
	9:        {"hash", readZipmapHash},
	13:       {"hash", readZiplistHash},
	16:       {"hash", readListpackHash},
	22:       {name: "hash with expiring fields"},
	23:       {name: "hash with expiring fields"},
	24:       {name: "hash with expiring fields"},
	25:       {name: "hash with expiring fields"},

	15: {"stream", streamReader(15)},
	19: {"stream", streamReader(19)},
	21: {"stream", streamReader(21)},
	26: {"stream", streamReader(26)},
	27: {"stream", streamReader(27)},
}

var writers = [...]struct {
	typeByte byte
	write    func(e *encoder, entry *store.Entry)
}{
	store.TypeString:    {typeString, writeString},
	store.TypeSet:       {typeSet, writeSet},
	store.TypeSortedSet: {typeSortedSet, writeSortedSet},
	store.TypeFilter:    {typeModule, writeFilter},
	store.TypeHash:      {typeHash, writeHash},
	store.TypeList:      {typeList, writeList},
	store.TypeStream:    {typeStream, writeStream},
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
