package zset

import (
	"github.com/posydb/posy/store/internal/cache"
	"github.com/posydb/posy/store/internal/dense"
)

// Prefetch takes a step towards member, its leaf and that leaf's parent, and
// reports whether there are more.
func (s *Set) Prefetch(p *dense.Probe, member []byte) (more bool) {
	if p.Step >= dense.ProbeSteps {
		p.Step++
	} else if !s.members.Prefetch(p, member) {
		return false
	}
	d := s.tree.directory
	if d == nil {
		return p.Step < dense.ProbeSteps
	}
	switch p.Step {
	case 2:
		cache.Prefetch(d.leafOf.At(p.ID))
	case 3:
		cache.Prefetch(d.leaves.At(int(*d.leafOf.At(p.ID))))
	case 4:
		leaf := d.leafWith(p.ID)
		cache.Prefetch(&leaf.ids)
		cache.Prefetch(&leaf.branch)
	case 5:
		leaf := d.leafWith(p.ID)
		cache.PrefetchAll(leaf.ids)
		cache.PrefetchAll(leaf.scores)
		cache.Prefetch(leaf.parent)
		return false
	}
	return true
}
