package inprocess

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/posydb/posy/bench/internal/load"
	"github.com/posydb/posy/bench/internal/workload"
	"github.com/posydb/posy/server"
	"github.com/posydb/posy/store"
)

const workers = 2

// worker does n operations.
type worker func(n int) error

// items scales a count down for -short.
func items(n int) int {
	if testing.Short() {
		return n / 100
	}
	return n
}

// compareCores shares b.N among the same two workers on one core and on two, and
// reports the second's speedup. With different keys each worker has 500 sets of its
// own, and with a hot key both use one. Either way, each has its own digests.
func compareCores(b *testing.B, prepare func(b *testing.B, data []*workload.Data, sets []workload.Keys) []worker) {
	for _, layout := range []string{"different-keys", "hot-key"} {
		b.Run(layout, func(b *testing.B) {
			var data []*workload.Data
			var sets []workload.Keys
			for w := range workers {
				data = append(data, workload.NewData("", 1, uint64(w)))
				if layout == "hot-key" {
					sets = append(sets, data[w].Keys("feed", 1))
				} else {
					sets = append(sets, data[w].Keys(fmt.Sprint("feed", w), 500))
				}
			}
			team := prepare(b, data, sets)
			var oneCore float64
			b.Run("cores=1", func(b *testing.B) { oneCore = runOn(b, 1, team) })
			b.Run("cores=2", func(b *testing.B) {
				if twoCores := runOn(b, 2, team); oneCore > 0 {
					b.ReportMetric(oneCore/twoCores, "speedup")
				}
			})
		})
	}
}

// runOn returns the time of one operation.
func runOn(b *testing.B, cores int, team []worker) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	b.ResetTimer()
	var all sync.WaitGroup
	for i, work := range team {
		all.Go(func() {
			if err := work((b.N + i) / workers); err != nil {
				b.Error(err)
			}
		})
	}
	all.Wait()
	b.StopTimer()
	return float64(b.Elapsed()) / float64(b.N)
}

// BenchmarkServerCores sends SADD of present digests in pipelines of 64 through DialContext.
func BenchmarkServerCores(b *testing.B) {
	compareCores(b, func(b *testing.B, data []*workload.Data, sets []workload.Keys) (team []worker) {
		srv, err := server.Start(server.Options{NoTCP: true})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { srv.Close() })
		for w, d := range data {
			conn, err := srv.DialContext(b.Context(), "", "")
			if err != nil {
				b.Fatal(err)
			}
			client, setup, requests := load.NewClient(conn), new(load.Pool), new(load.Pool)
			b.Cleanup(client.Close)
			workload.Spread(setup, "SADD", sets[w], items(500_000), 50, d.Digest)
			if _, err := client.Run(b.Context(), setup, load.Plan{Pipeline: 64, Steps: setup.Len()}); err != nil {
				b.Fatal(err)
			}
			for _, i := range d.Perm(items(500_000)) {
				requests.Add(load.Int(0), "SADD", sets[w].At(i), d.Digest(i))
			}
			team = append(team, func(n int) error {
				_, err := client.Run(b.Context(), requests, load.Plan{Pipeline: 64, Steps: n})
				return err
			})
		}
		return team
	})
}

// BenchmarkStoreCores adds present digests through the store, in one transaction each.
func BenchmarkStoreCores(b *testing.B) {
	compareCores(b, func(b *testing.B, data []*workload.Data, sets []workload.Keys) (team []worker) {
		db := store.New(store.Options{})
		b.Cleanup(db.Close)
		for w, d := range data {
			var keys, digests [][]byte
			for _, i := range d.Perm(items(500_000)) {
				keys, digests = append(keys, []byte(sets[w].At(i))), append(digests, []byte(d.Digest(i)))
			}
			if err := addEach(db, keys, digests, len(keys), true); err != nil {
				b.Fatal(err)
			}
			team = append(team, func(n int) error { return addEach(db, keys, digests, n, false) })
		}
		return team
	})
}

func addEach(db *store.Store, keys, digests [][]byte, n int, wantNew bool) error {
	tx := db.NewTx()
	for i := range n {
		key, digest := keys[i%len(keys)], digests[i%len(keys)]
		tx.Declare(key)
		tx.Begin()
		set, err := tx.Set(key)
		if err == nil && set.Add(digest) != wantNew {
			err = fmt.Errorf("adding %s to %s: want %t", digest, key, wantNew)
		}
		tx.End()
		if err != nil {
			return err
		}
	}
	return nil
}
