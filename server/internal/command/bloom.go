package command

func bloomCommands() []row { return nil }
