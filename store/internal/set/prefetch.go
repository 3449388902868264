package set

import "github.com/posydb/posy/store/internal/dense"

// Prefetch takes a step towards member, and reports whether there are more.
func (s *Set) Prefetch(p *dense.Probe, member []byte) (more bool) {
	const atInteger = -1
	switch p.Step {
	case atInteger:
		s.ints.PrefetchItem(p)
		return false
	case 0:
		if n, ok := parseInt(member); ok {
			s.ints.Prefetch(p, n)
			p.Step = atInteger
			return true
		}
	}
	return s.strings.Prefetch(p, member) && p.Step < dense.ProbeSteps
}
