package store

import (
	"iter"
	"math/rand/v2"
)

// Each shard has its own generator, used under the shard's lock, so that a seed
// gives the same picks whichever connections ask for them.

// intN returns a uniform number below n.
func (sh *shard) intN(n int) int { return rand.New(&sh.random).IntN(n) }

// draw yields count independent numbers below n, or none if n is zero.
func (sh *shard) draw(n, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < count && n > 0; i++ {
			if !yield(sh.intN(n)) {
				return
			}
		}
	}
}

// sample yields count different numbers below n, where count is at most n. It
// is the start of a shuffle that remembers only the places it has disturbed.
func (sh *shard) sample(n, count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		offsets := map[int]int{} // what is at a place, less the place
		for i := range count {
			j := i + sh.intN(n-i)
			picked := j + offsets[j]
			offsets[j] = i + offsets[i] - j
			delete(offsets, i)
			if !yield(picked) {
				return
			}
		}
	}
}
