package command

func streamCommands() []row { return nil }
