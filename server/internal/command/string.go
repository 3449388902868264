package command

func stringCommands() []row { return nil }
