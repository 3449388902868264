package set

import (
	"cmp"
	"iter"
	"slices"

	"github.com/posydb/posy/store/internal/dense"
)

// An Operation combines one or more sets, and may reorder them.
type Operation func(seed dense.Seed, sets []View) iter.Seq[[]byte]

// Intersection yields the members common to the sets.
func Intersection(_ dense.Seed, sets []View) iter.Seq[[]byte] {
	slices.SortStableFunc(sets, func(a, b View) int { return cmp.Compare(a.Len(), b.Len()) })
	return sets[0].filtered(sets[1:], nil)
}

// Union yields the members of any of the sets.
func Union(seed dense.Seed, sets []View) iter.Seq[[]byte] {
	return merge(seed, sets).All()
}

// Difference yields the members of the first set that are in none of the others.
func Difference(seed dense.Seed, sets []View) iter.Seq[[]byte] {
	first, others := sets[0], slices.DeleteFunc(sets[1:], func(v View) bool { return v.Len() == 0 })
	total := 0
	for _, v := range others {
		total += v.Len()
	}
	// Asking many small sets about every member would take quadratic time.
	const addCost = 4 // in lookups
	if first.Len()*len(others) > first.Len()+addCost*total {
		others = []View{merge(seed, others)}
	}
	return first.filtered(nil, others)
}

func merge(seed dense.Seed, sets []View) View {
	merged := New(seed)
	for _, v := range sets {
		switch {
		case v.Full == nil:
			v.Packed.addTo(merged)
		case merged.Len() == 0:
			merged = v.Full.Clone()
		default:
			for id := range v.Full.ints.Len() {
				merged.ints.Add(v.Full.ints.At(id))
			}
			for id := range v.Full.strings.Len() {
				merged.strings.Add(v.Full.strings.At(id))
			}
		}
	}
	return View{Full: merged}
}

// Collect builds a set, packed if it is small.
func Collect(seed dense.Seed, members iter.Seq[[]byte]) View {
	full := New(seed)
	for member := range members {
		full.Add(member)
	}
	var packed Packed
	for member := range (View{Full: full}).All() {
		if !packed.Fits(member) {
			return View{Full: full}
		}
		packed = packed.With(packed[:0], member)
	}
	return View{Packed: packed}
}
