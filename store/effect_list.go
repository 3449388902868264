package store

import "github.com/posydb/posy/store/internal/list"

const (
	opPushFront    opcode = 0x70 // element
	opPushBack     opcode = 0x71 // element
	opDiscardFront opcode = 0x72 // count
	opDiscardBack  opcode = 0x73 // count
	opRemoveFront  opcode = 0x74 // count, element
	opRemoveBack   opcode = 0x75 // count, element
	opListReplace  opcode = 0x76 // position, element
	opListInsert   opcode = 0x77 // position, element
)

// recordList records that the key is about to hold just these elements.
func (k *Key) recordList(v list.View) {
	e := k.record(opDelete)
	for element := range v.All {
		e.op(opPushBack).bytes(element)
	}
}

func (r *replay) onList(op opcode) error {
	l, end := List{r.key}, End(op%2)
	switch op {
	case opPushFront, opPushBack:
		if element := r.bytes(); r.err == nil {
			l.Push(end, element)
		}
	case opDiscardFront, opDiscardBack:
		if n := r.upTo(int64(l.Len())); n > 0 {
			l.discard(l.view(), end, int(n))
		}
	case opRemoveFront, opRemoveBack:
		if n, element := r.upTo(int64(l.Len())), r.bytes(); r.err == nil {
			l.Remove(end, element, int(n))
		}
	case opListReplace:
		if position, element := r.int(), r.bytes(); r.err == nil && !l.Replace(position, element) {
			return errMalformed
		}
	case opListInsert:
		if position, element := r.int(), r.bytes(); r.err == nil && !l.Insert(position, element) {
			return errMalformed
		}
	default:
		return errOpcode
	}
	return nil
}
