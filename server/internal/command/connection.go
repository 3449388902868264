package command

func connectionCommands() []row { return nil }
