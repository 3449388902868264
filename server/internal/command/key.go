package command

func keyCommands() []row { return nil }
