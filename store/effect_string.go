package store

const (
	opString  opcode = 0x20 // bytes
	opWriteAt opcode = 0x21 // offset, bytes
)

func (r *replay) onString(op opcode) error {
	switch op {
	case opString:
		if value := r.bytes(); r.err == nil {
			r.key.SetString(value)
		}
	case opWriteAt:
		offset, p := r.int(), r.bytes()
		switch {
		case r.err != nil || offset > r.tx.store.replayLimit-len(p):
			return errMalformed
		case !r.mayHold(TypeString):
			return ErrWrongType
		}
		(&String{r.key}).WriteAt(p, offset)
	default:
		return errOpcode
	}
	return nil
}
