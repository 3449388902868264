package store_test

import (
	"fmt"
	"log"

	"github.com/posydb/posy/store"
)

func ExampleStream() {
	s := store.New(store.Options{})
	defer s.Close()

	key := []byte("visits")
	err := s.Atomically(0, func(tx *store.Tx) error {
		visits, err := tx.Stream(key)
		if err != nil {
			return err
		}
		for i, page := range []string{"/", "/prices", "/order"} {
			if err := visits.Add(store.StreamID{Ms: 1000, Seq: uint64(i)}, []byte("page"), []byte(page)); err != nil {
				return err
			}
		}
		visits.Trim(store.StreamTrim{MaxLen: 2})
		for id, fields := range visits.View().All() {
			for name, value := range fields.All() {
				fmt.Printf("%v %s=%s\n", id, name, value)
			}
		}
		return nil
	}, key)
	if err != nil {
		log.Print(err)
	}
	// Output:
	// 1000-1 page=/prices
	// 1000-2 page=/order
}
