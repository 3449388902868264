package rdb

import "github.com/posydb/posy/store"

func readList(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func readZiplistList(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func readZiplistQuicklist(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func readQuicklist(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func writeList(*encoder, *store.Entry) {}
