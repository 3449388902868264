package rdb

import "github.com/posydb/posy/store"

func readHash(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func readZipmapHash(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func readZiplistHash(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func readListpackHash(*decoder, *store.Key) { failf("%w", ErrUnsupported) }

func writeHash(*encoder, *store.Entry) {}
