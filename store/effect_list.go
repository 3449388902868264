package store

const opPushFront opcode = 0x70

func (*replay) onList(opcode) error { return errOpcode }
