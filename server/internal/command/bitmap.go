package command

func bitmapCommands() []row { return nil }
