package store_test

import (
	"fmt"
	"log"

	"github.com/posydb/posy/store"
)

func ExampleSortedSet() {
	s := store.New(store.Options{})
	defer s.Close()

	key := []byte("leaderboard")
	err := s.Atomically(0, func(tx *store.Tx) error {
		board, err := tx.SortedSet(key)
		if err != nil {
			return err
		}
		for player, points := range map[string]float64{"ada": 310, "ben": 120, "cy": 250} {
			if _, err := board.Add([]byte(player), points); err != nil {
				return err
			}
		}
		// Everyone with 200 points or more, best first.
		for player, points := range board.Descend(board.CountBelow(200, false), board.Len()) {
			fmt.Printf("%s %v\n", player, points)
		}
		return nil
	}, key)
	if err != nil {
		log.Print(err)
	}
	// Output:
	// ada 310
	// cy 250
}
