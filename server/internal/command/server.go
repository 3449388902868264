package command

func serverCommands() []row { return nil }
