package workload

import (
	"strconv"

	"github.com/posydb/posy/bench/internal/load"
)

// boardScript makes a leaderboard and gives it its TTL, unless it exists.
const boardScript = "if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end " +
	"redis.call('ZADD', KEYS[1], unpack(ARGV, 2)) redis.call('EXPIRE', KEYS[1], tonumber(ARGV[1])) return 1"

func makeBoard(key string) []string {
	return []string{"EVAL", boardScript, "1", key, "3600", "100", "p1", "200", "p2"}
}

// fillBoard gives n players the scores [0, n) in random order, and returns them.
func fillBoard(d *Data, setup *load.Pool, key string, n int) []int {
	scores := d.Perm(n)
	for from, to := range spans(n, 50) {
		args := []string{"ZADD", key}
		for i := from; i < to; i++ {
			args = append(args, strconv.Itoa(scores[i]), player(i))
		}
		setup.Add(load.Int(to-from), args...)
	}
	return scores
}

func (d *Data) points() string { return strconv.Itoa(1 + d.IntN(1000)) }

func incrementScores(d *Data, setup, requests *load.Pool) {
	board, n := d.Keys("board", 1).At(0), d.Scaled(1_000_000)
	fillBoard(d, setup, board, n)
	for i := range d.shuffled(n, 1) {
		requests.Add(load.Score(), "ZADD", board, "INCR", d.points(), player(i))
	}
}

func rankMembers(d *Data, setup, requests *load.Pool) {
	board, n := d.Keys("board", 1).At(0), d.Scaled(1_000_000)
	scores := fillBoard(d, setup, board, n)
	for i := range d.shuffled(n, 1) {
		requests.Add(load.Int(n-1-scores[i]), "ZREVRANK", board, player(i))
	}
}

func scriptExisting(d *Data, setup, requests *load.Pool) {
	boards := d.Keys("board", d.Scaled(100_000))
	for i := range boards.Len {
		setup.Add(load.Int(2), "ZADD", boards.At(i), "100", "p1", "200", "p2")
		setup.Then(load.Int(1), "EXPIRE", boards.At(i), d.farTTL())
	}
	for i := range d.shuffled(boards.Len, 1) {
		requests.Add(load.Int(0), makeBoard(boards.At(i))...)
	}
}

func scriptNew(d *Data, _, requests *load.Pool) {
	boards := d.Keys("board", d.Scaled(100_000))
	for _, i := range d.Perm(boards.Len) {
		requests.Add(load.Int(1), makeBoard(boards.At(i))...)
	}
}
