package rdb

import (
	"errors"
	"iter"
	"math"
	"strconv"

	"github.com/posydb/posy/store"
)

var errBadScore = errors.New("a score is not a number")

func readSortedSet(d *decoder, key *store.Key) { d.putSortedSet(key, d.plainScores(d.double)) }

func readTextSortedSet(d *decoder, key *store.Key) { d.putSortedSet(key, d.plainScores(d.textScore)) }

func readZiplistSortedSet(d *decoder, key *store.Key) {
	d.putSortedSet(key, d.packedScores(ziplist(d.string())))
}

func readListpackSortedSet(d *decoder, key *store.Key) {
	d.putSortedSet(key, d.packedScores(listpack(d.string())))
}

func (d *decoder) plainScores(score func() float64) iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		for member := range d.strings(1) {
			if !yield(d.keep(member), score()) {
				return
			}
		}
	}
}

func (d *decoder) packedScores(elements iter.Seq[[]byte]) iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		for member, score := range d.pairs(elements) {
			if !yield(member, parseScore(score)) {
				return
			}
		}
	}
}

// textScore reads a score as versions before 8 wrote it.
func (d *decoder) textScore() float64 {
	switch size := d.byte(); size {
	case 253:
		return math.NaN()
	case 254:
		return math.Inf(1)
	case 255:
		return math.Inf(-1)
	default:
		return parseScore(d.take(int(size)))
	}
}

func parseScore(text []byte) float64 {
	score, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		fail(errBadScore)
	}
	return score
}

func (d *decoder) putSortedSet(key *store.Key, scores iter.Seq2[[]byte, float64]) {
	census := d.newCensus()
	n, err := key.SetScores(func(yield func([]byte, float64) bool) {
		for member, score := range scores {
			if census.add(member); !yield(member, score) {
				return
			}
		}
		census.end()
	})
	if err != nil {
		fail(errBadScore)
	}
	census.expect(n)
}

func writeSortedSet(e *encoder, entry *store.Entry) {
	e.length(uint64(entry.Len()))
	for member, score := range entry.Scores() {
		e.string(member)
		if e.double(score); e.err != nil {
			return
		}
	}
}
