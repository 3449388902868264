package workload

import (
	"slices"
	"strconv"

	"github.com/posydb/posy/bench/internal/load"
)

// fillFilter reserves a filter and adds the first n phone numbers.
func fillFilter(d *Data, setup *load.Pool, capacity, n int) (key string) {
	key = d.Keys("phones", 1).At(0)
	setup.Add(load.OK(), "BF.RESERVE", key, "0.001", strconv.Itoa(capacity))
	for from, to := range spans(n, 100) {
		setup.Add(load.AnyFlags(to-from), slices.Concat([]string{"BF.MADD", key}, each(from, to, d.phone))...)
	}
	return key
}

// inFilter allows false positives, but no false negative.
func inFilter(present bool) load.Want {
	if present {
		return load.Int(1)
	}
	return load.Usually(0)
}

func filterAdd(d *Data, setup, requests *load.Pool) {
	n := d.Scaled(1_000_000)
	key := fillFilter(d, setup, n, 0)
	for i := range n {
		requests.Add(load.Usually(1), "BF.ADD", key, d.phone(i))
	}
}

func filterExists(d *Data, setup, requests *load.Pool) {
	n := d.Scaled(1_000_000)
	key := fillFilter(d, setup, n, n)
	for i := range d.shuffled(2*n, 1) {
		requests.Add(inFilter(i < n), "BF.EXISTS", key, d.phone(i))
	}
}

func filterExistsMany(d *Data, setup, requests *load.Pool) {
	n := d.Scaled(1_000_000)
	key := fillFilter(d, setup, n, n)
	for items := range slices.Chunk(slices.Collect(d.shuffled(2*n, 1)), 100) {
		args, present := []string{"BF.MEXISTS", key}, []bool(nil)
		for _, i := range items {
			args, present = append(args, d.phone(i)), append(present, i < n)
		}
		requests.Add(load.UsualFlags(present...), args...)
	}
}
