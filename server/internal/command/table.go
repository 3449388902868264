package command

import "sync"

// A family is a group of commands, named as in Redis's COMMAND DOCS.
type family struct {
	name, title string
	rows        []row
}

// A table is every command. It never changes, so all servers share one.
type table struct {
	families []family
	rows     []*row // by id, subcommands included
	byName   map[string]*row
}

var sharedTable = sync.OnceValue(func() *table {
	return newTable([]family{
		{"set", "Sets", setCommands()},
		{"sorted-set", "Sorted sets", sortedSetCommands()},
		{"bf", "Bloom filters", bloomCommands()},
		{"string", "Strings", stringCommands()},
		{"generic", "Keys", keyCommands()},
		{"transactions", "Transactions", transactionCommands()},
		{"scripting", "Scripts", scriptCommands()},
		{"connection", "Connection", connectionCommands()},
		{"server", "Server", serverCommands()},
		{"cluster", "Cluster", clusterCommands()},
	})
})

func newTable(families []family) *table {
	t := &table{families: families, byName: map[string]*row{}}
	for _, f := range families {
		for i := range f.rows {
			r := &f.rows[i]
			t.byName[r.name] = r
			t.add(r, f.name)
			for j := range r.subcommands {
				sub := &r.subcommands[j]
				sub.name = r.name + "|" + sub.name
				t.add(sub, f.name)
			}
		}
	}
	return t
}

func (t *table) add(r *row, family string) {
	r.id, r.family = len(t.rows), family
	t.rows = append(t.rows, r)
}

// find returns the top-level command of that name in any letter case, or nil.
func (t *table) find(name []byte) *row {
	var lowered [32]byte
	if len(name) > len(lowered) {
		return nil
	}
	for i, b := range name {
		lowered[i] = lower(b)
	}
	return t.byName[string(lowered[:len(name)])]
}
