package store_test

import (
	"fmt"
	"log"

	"github.com/posydb/posy/store"
)

func ExampleHash() {
	s := store.New(store.Options{})
	defer s.Close()

	key := []byte("job:1")
	err := s.Atomically(0, func(tx *store.Tx) error {
		job, err := tx.Hash(key)
		if err != nil {
			return err
		}
		job.Set([]byte("state"), []byte("waiting"))
		job.Set([]byte("task"), []byte("resize"))
		job.Set([]byte("state"), []byte("active"))
		for field, value := range job.All() {
			fmt.Printf("%s: %s\n", field, value)
		}
		return nil
	}, key)
	if err != nil {
		log.Print(err)
	}
	// Output:
	// state: active
	// task: resize
}
