package dense

// Pending tracks which of a collection's items a walk has yet to take, while the
// collection goes on changing. The walk is from the top down, so items that are
// pushed later are never pending. The zero value has none.
type Pending struct {
	top   int      // no id from here on is pending
	taken []uint64 // ids below top that were taken out of turn; made on first need
}

// NewPending returns a Pending of the ids below n.
func NewPending(n int) Pending { return Pending{top: n} }

// Done reports whether the walk has reached its end.
func (p *Pending) Done() bool { return p.top == 0 }

// Next takes the highest pending id, if there is one.
func (p *Pending) Next() (id int, ok bool) {
	for p.top > 0 {
		ok = p.has(p.top - 1)
		if p.top--; ok {
			return p.top, true
		}
	}
	p.taken = nil
	return 0, false
}

// Take takes id out of turn, and reports whether it was pending.
func (p *Pending) Take(id int) bool {
	if !p.has(id) {
		return false
	}
	if p.taken == nil {
		p.taken = make([]uint64, p.top/64+1)
	}
	p.taken[id/64] |= 1 << (id % 64)
	return true
}

// SwapRemove follows the removal of id, which has been taken, and whose number
// goes to the last item.
func (p *Pending) SwapRemove(id, last int) {
	if p.has(last) {
		p.taken[id/64] &^= 1 << (id % 64)
	}
	p.top = min(p.top, last)
}

func (p *Pending) has(id int) bool {
	return id < p.top && (p.taken == nil || p.taken[id/64]&(1<<(id%64)) == 0)
}
