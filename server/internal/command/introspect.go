package command

func commandCommand() row {
	return row{name: "command", arity: -2, flags: loading | stale,
		summary: "Describes the server's commands.", subcommands: []row{helpRow()}}
}
