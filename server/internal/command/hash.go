package command

import "github.com/posydb/posy/store"

func hashCommands() []row { return nil }

func hashEncoding(store.Key) string { return "" }
