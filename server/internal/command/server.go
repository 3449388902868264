package command

import "github.com/posydb/posy/store"

func serverCommands() []row {
	return []row{
		commandCommand(),
		{name: "dbsize", arity: 1, flags: readOnly | fast | exclusive, run: dbsize,
			summary: "Counts the keys in the selected database."},
		{name: "flushall", arity: -1, flags: write | exclusive, run: flushWith((*store.Tx).FlushAll),
			summary: "Deletes the keys of every database.",
			syntax:  "[ASYNC | SYNC]"},
		{name: "flushdb", arity: -1, flags: write | exclusive, run: flushWith((*store.Tx).Flush),
			summary: "Deletes the keys of the selected database.",
			syntax:  "[ASYNC | SYNC]"},
	}
}

func dbsize(c *Client, _ [][]byte) error {
	c.out.Int(c.tx.Census().Keys)
	return nil
}

// flushWith makes a FLUSH command. ASYNC and SYNC are alike, since the garbage
// collector frees the memory either way.
func flushWith(flush func(*store.Tx)) handler {
	return func(c *Client, args [][]byte) error {
		if len(args) > 2 || len(args) == 2 && !is(args[1], "ASYNC") && !is(args[1], "SYNC") {
			return errSyntax
		}
		flush(c.tx)
		c.out.OK()
		return nil
	}
}
