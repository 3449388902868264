package store

const opNewStream opcode = 0x80

func (*replay) onStream(opcode) error { return errOpcode }

const opNewGroup opcode = 0x90

func (*replay) onGroup(opcode) error { return errOpcode }
