package zset

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/posydb/posy/store/internal/dense"
	"github.com/posydb/posy/store/internal/set"
)

// An Operand is a sorted set, or a plain set whose members all score 1.
type Operand struct {
	Sorted View // if empty, the members are in Plain
	Plain  set.View
	Weight float64
}

// A Rule says how a member's scores in several operands make one.
type Rule struct {
	Merge        func(sofar, next float64) float64
	IgnoreScores bool // every member scores 1
}

// Union yields, in order, the members of any of the operands.
func Union(seed dense.Seed, operands []Operand, rule Rule) iter.Seq2[[]byte, float64] {
	result := newTally(seed)
	for _, operand := range smallestFirst(operands) {
		for member, score := range operand.all() {
			score = orZero(rule.weigh(operand, score))
			if id, added := result.add(member, score); !added {
				result.scores[id] = orZero(rule.Merge(result.scores[id], score))
			}
		}
	}
	return result.sorted
}

// Intersection yields, in order, the members common to the operands.
func Intersection(seed dense.Seed, operands []Operand, rule Rule) iter.Seq2[[]byte, float64] {
	result := newTally(seed)
	for member, score := range common(operands, rule) {
		result.add(member, score)
	}
	return result.sorted
}

// CountCommon returns the size of the intersection, or limit if that is less.
func CountCommon(operands []Operand, limit int) (count int) {
	for range common(operands, Rule{Merge: math.Min}) {
		if count++; count >= limit {
			break
		}
	}
	return min(count, limit)
}

// Difference yields, in order, the members of the first operand that are in none
// of the others.
func Difference(seed dense.Seed, operands []Operand) iter.Seq2[[]byte, float64] {
	result := newTally(seed)
	for member, score := range operands[0].all() {
		result.add(member, score)
	}
	for _, other := range operands[1:] {
		// Walking the smaller side keeps many operands from taking quadratic time.
		if other.len() < len(result.scores) {
			for member := range other.all() {
				if id := result.members.Find(member); id >= 0 {
					result.remove(id)
				}
			}
			continue
		}
		for id := len(result.scores) - 1; id >= 0; id-- {
			if _, ok := other.score(result.members.At(id)); ok {
				result.remove(id)
			}
		}
	}
	return result.sorted
}

func common(operands []Operand, rule Rule) iter.Seq2[[]byte, float64] {
	operands = smallestFirst(operands)
	return func(yield func([]byte, float64) bool) {
	members:
		for member, score := range operands[0].all() {
			score = orZero(rule.weigh(operands[0], score))
			for _, other := range operands[1:] {
				next, ok := other.score(member)
				if !ok {
					continue members
				}
				score = orZero(rule.Merge(score, rule.weigh(other, next)))
			}
			if !yield(member, score) {
				return
			}
		}
	}
}

// smallestFirst is also the order in which Redis adds scores up, which shows in
// how sums are rounded.
func smallestFirst(operands []Operand) []Operand {
	return slices.SortedStableFunc(slices.Values(operands), func(a, b Operand) int {
		return cmp.Compare(a.len(), b.len())
	})
}

func (r Rule) weigh(operand Operand, score float64) float64 {
	if r.IgnoreScores {
		return operand.Weight
	}
	return float64(operand.Weight * score) // the conversion rules out a fused multiply-add
}

// orZero stands in for results such as 0 × ∞ and ∞ − ∞.
func orZero(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

func (o Operand) len() int { return o.Sorted.Len() + o.Plain.Len() }

func (o Operand) score(member []byte) (float64, bool) {
	if o.Sorted.Len() > 0 {
		return o.Sorted.Score(member)
	}
	return 1, o.Plain.Find(member) >= 0
}

func (o Operand) all() iter.Seq2[[]byte, float64] {
	if o.Sorted.Len() > 0 {
		return o.Sorted.All()
	}
	return func(yield func([]byte, float64) bool) {
		for member := range o.Plain.All() {
			if !yield(member, 1) {
				return
			}
		}
	}
}

// A tally holds scores that are still changing, and so are not worth ordering.
type tally struct {
	members dense.Strings
	scores  []float64
}

func newTally(seed dense.Seed) *tally { return &tally{members: dense.NewStrings(seed)} }

func (t *tally) add(member []byte, score float64) (id int, added bool) {
	if id, added = t.members.Add(member); added {
		t.scores = append(t.scores, score)
	}
	return id, added
}

func (t *tally) remove(id int) {
	t.members.SwapRemove(id)
	last := len(t.scores) - 1
	t.scores[id] = t.scores[last]
	t.scores = t.scores[:last]
}

func (t *tally) sorted(yield func([]byte, float64) bool) {
	type entry struct {
		score float64
		id    int
	}
	entries := make([]entry, len(t.scores))
	for id, score := range t.scores {
		entries[id] = entry{score, id}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.score != b.score {
			return cmp.Compare(a.score, b.score)
		}
		return bytes.Compare(t.members.At(a.id), t.members.At(b.id))
	})
	for _, e := range entries {
		if !yield(t.members.At(e.id), e.score) {
			return
		}
	}
}
