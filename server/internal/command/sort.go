package command

func sortCommands() []row { return nil }
