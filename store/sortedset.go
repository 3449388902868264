package store

import (
	"errors"
	"iter"
	"math"

	"github.com/posydb/posy/store/internal/zset"
)

// ErrNaN is returned for a score that is not a number.
var ErrNaN = errors.New("store: the score is not a number")

// SortedSet is a handle on a key that holds a sorted set, or is missing.
//
// Members are in order of score, and those with equal scores in order of their
// bytes. A member's rank is the number of members before it. A range of ranks
// includes its start and not its end, and is cut to the ranks that exist.
type SortedSet struct{ Key }

// SortedSet opens a sorted set.
func (tx *Tx) SortedSet(name []byte) (z SortedSet, err error) {
	err = z.openAs(tx, name, TypeSortedSet)
	return z, err
}

// Len returns the number of members.
func (z *SortedSet) Len() int {
	if s := z.value(); s != nil {
		return s.Len()
	}
	return 0
}

// Score returns a member's score, if the member is there.
func (z *SortedSet) Score(member []byte) (score float64, ok bool) {
	if s := z.value(); s != nil {
		return s.Score(member)
	}
	return 0, false
}

// Rank returns a member's rank, if the member is there.
func (z *SortedSet) Rank(member []byte) (rank int, ok bool) {
	if s := z.value(); s != nil {
		return s.Rank(member)
	}
	return 0, false
}

// At returns the member at a rank, if there is such a rank.
func (z *SortedSet) At(rank int) (member []byte, score float64, ok bool) {
	if rank < 0 || rank >= z.Len() {
		return nil, 0, false
	}
	member, score = z.value().AtRank(rank)
	return member, score, true
}

// Add adds a member or changes its score, and reports whether it was new. It
// refuses NaN with [ErrNaN], and stores -0 as 0.
func (z *SortedSet) Add(member []byte, score float64) (added bool, err error) {
	if math.IsNaN(score) {
		return false, ErrNaN
	}
	s := z.value()
	if s == nil {
		s = zset.New(z.tx.store.seed)
		s.Put(member, score)
		z.put(sortedSet, nil, s)
		return true, nil
	}
	before := s.Size()
	added, changed := s.Put(member, score)
	if changed {
		z.edited(s.Size() - before)
	}
	return added, nil
}

// Remove removes a member, and reports whether it was there.
func (z *SortedSet) Remove(member []byte) bool {
	s := z.value()
	if s == nil {
		return false
	}
	before := s.Size()
	if !s.Remove(member) {
		return false
	}
	if z.edited(s.Size() - before); s.Len() == 0 {
		z.Delete()
	}
	return true
}

// RemoveRange removes a range of ranks, and returns how many members that was.
func (z *SortedSet) RemoveRange(start, end int) int {
	s, start, end := z.ranks(start, end)
	switch {
	case start >= end:
		return 0
	case end-start == s.Len():
		z.Delete()
	default:
		before := s.Size()
		s.RemoveRange(start, end)
		z.edited(s.Size() - before)
	}
	return end - start
}

// CountBelow returns the number of members whose scores are less than score, or
// with orEqual no greater. Two such counts turn a range of scores into ranks.
func (z *SortedSet) CountBelow(score float64, orEqual bool) int {
	if s := z.value(); s != nil {
		return s.CountBelow(score, orEqual)
	}
	return 0
}

// CountBefore is CountBelow for the members' bytes. It is meant for a set whose
// scores are all equal: in any other, it returns some count up to Len.
func (z *SortedSet) CountBefore(member []byte, orEqual bool) int {
	if s := z.value(); s != nil {
		return s.CountBefore(member, orEqual)
	}
	return 0
}

// Ascend yields the members and scores in a range of ranks, lowest first. The
// loop must not change the store.
func (z *SortedSet) Ascend(start, end int) iter.Seq2[[]byte, float64] {
	s, start, end := z.ranks(start, end)
	return func(yield func([]byte, float64) bool) { s.Ascend(start, end, yield) }
}

// Descend yields the same range as Ascend, highest first.
func (z *SortedSet) Descend(start, end int) iter.Seq2[[]byte, float64] {
	s, start, end := z.ranks(start, end)
	return func(yield func([]byte, float64) bool) { s.Descend(start, end, yield) }
}

// Sample yields up to n different members, chosen uniformly, as Ascend does.
func (z *SortedSet) Sample(n int) iter.Seq2[[]byte, float64] {
	if n >= z.Len() {
		return z.Descend(0, n)
	}
	return entriesAt(z.value(), z.shard.sample(z.Len(), n))
}

// Draw yields n members, each chosen uniformly on its own, as Ascend does. It
// yields none if the set is empty.
func (z *SortedSet) Draw(n int) iter.Seq2[[]byte, float64] {
	return entriesAt(z.value(), z.shard.draw(z.Len(), n))
}

// Scan is [Set.Scan] with scores. A small set is visited in order.
func (z *SortedSet) Scan(cursor uint64, count int, visit func(member []byte, score float64)) uint64 {
	if s := z.value(); s != nil {
		return s.Scan(cursor, max(count, 1), visit)
	}
	return 0
}

// SetScores makes the key hold a sorted set without a deadline, whatever it
// held, and returns the set's length. With no members it deletes the key. The
// members may come from the key itself. On [ErrNaN], nothing has changed.
func (k *Key) SetScores(members iter.Seq2[[]byte, float64]) (int, error) {
	s := zset.New(k.tx.store.seed)
	for member, score := range members {
		if math.IsNaN(score) {
			return 0, ErrNaN
		}
		s.Put(member, score)
	}
	if s.Len() == 0 {
		k.Delete()
	} else {
		k.overwrite(sortedSet, nil, s)
	}
	return s.Len(), nil
}

// value returns nil if the key is missing.
func (z *SortedSet) value() *zset.Set {
	if z.currentAs(TypeSortedSet) == 0 {
		return nil
	}
	return z.object().(*zset.Set)
}

// ranks cuts a range to the set. For a missing key, that leaves it empty.
func (z *SortedSet) ranks(start, end int) (s *zset.Set, from, to int) {
	return z.value(), max(start, 0), min(end, z.Len())
}

func entriesAt(s *zset.Set, ids iter.Seq[int]) iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		for id := range ids {
			if !yield(s.At(id)) {
				return
			}
		}
	}
}
