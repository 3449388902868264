package store

func cloneStream(object) object { return nil }

func (*Entry) streamLen() int { return 0 }
