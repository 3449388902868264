package store_test

import (
	"fmt"

	"github.com/posydb/posy/store"
)

func ExampleList() {
	s := store.New(store.Options{})
	defer s.Close()

	name := []byte("jobs")
	err := s.Atomically(0, func(tx *store.Tx) error {
		jobs, err := tx.List(name)
		if err != nil {
			return err
		}
		jobs.Push(store.Back, []byte("resize"))
		jobs.Push(store.Back, []byte("upload"))
		jobs.Push(store.Front, []byte("scan"))
		next, _ := jobs.Pop(store.Front, nil)
		fmt.Printf("now %s\n", next)
		for job := range jobs.All() {
			fmt.Printf("later %s\n", job)
		}
		return nil
	}, name)
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// now scan
	// later resize
	// later upload
}
