package set

import (
	"iter"
	"slices"
)

// filtered yields the members that are in every one of within and in none of
// outside.
func (v View) filtered(within, outside []View) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		f := filter{within: within, outside: outside}
		switch {
		case v.sorted():
			f.sortedInts(v, yield)
		case v.Full == nil:
			f.packed(v.Packed, yield)
		default:
			_ = f.ints(v.Full, yield) && f.strings(v.Full, yield)
		}
	}
}

type filter struct {
	within, outside []View
	digits          Digits
}

func passes[M any](f *filter, has func(View, M) bool, member M) bool {
	for _, v := range f.within {
		if !has(v, member) {
			return false
		}
	}
	for _, v := range f.outside {
		if has(v, member) {
			return false
		}
	}
	return true
}

func (f *filter) sortedInts(v View, yield func([]byte) bool) {
	var room [maxSorted]int64
	ints := room[:0]
	for rest := v.Packed.members(); len(rest) > 0; {
		var member []byte
		member, rest = cut(rest)
		n, _ := parseInt(member)
		ints = append(ints, n)
	}
	for len(ints) < v.Len() {
		ints = append(ints, v.Full.ints.Run(len(ints))...)
	}
	ints = slices.DeleteFunc(ints, func(n int64) bool { return !passes(f, View.hasInt, n) })
	slices.Sort(ints)
	for _, n := range ints {
		if !yield(f.digits.spell(n)) {
			return
		}
	}
}

func (f *filter) packed(p Packed, yield func([]byte) bool) {
	has := func(v View, member []byte) bool { return v.Find(member) >= 0 }
	for rest := p.members(); len(rest) > 0; {
		var member []byte
		if member, rest = cut(rest); passes(f, has, member) && !yield(member) {
			return
		}
	}
}

func (f *filter) ints(s *Set, yield func([]byte) bool) bool {
	for id := range s.ints.Len() {
		if n := s.ints.At(id); passes(f, View.hasInt, n) && !yield(f.digits.spell(n)) {
			return false
		}
	}
	return true
}

func (f *filter) strings(s *Set, yield func([]byte) bool) bool {
	for id := range s.strings.Len() {
		if member := s.strings.At(id); passes(f, View.hasString, member) && !yield(member) {
			return false
		}
	}
	return true
}
