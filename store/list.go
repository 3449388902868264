package store

func cloneList(object) object { return nil }

func (*Entry) listLen() int { return 0 }
