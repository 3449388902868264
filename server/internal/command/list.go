package command

import "github.com/posydb/posy/store"

func listCommands() []row { return nil }

func listEncoding(store.Key) string { return "" }
