package store

const opField opcode = 0x60

func (*replay) onHash(opcode) error { return errOpcode }
