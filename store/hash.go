package store

func cloneHash(object) object { return nil }

func (*Entry) hashLen() int { return 0 }
