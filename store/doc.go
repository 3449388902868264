// Package store is posy's data engine: numbered databases of strings, sets,
// sorted sets and Bloom filters, with deadlines. It needs no network.
//
// All access goes through a transaction, which names its keys beforehand and
// has them to itself until it ends:
//
//	err := s.Atomically(0, func(tx *store.Tx) error {
//		seen, err := tx.Set(key)
//		if err != nil {
//			return err // the key holds another type
//		}
//		fresh = seen.Add(digest)
//		return nil
//	}, key)
//
// A missing key reads as an empty value. The first member added creates a set
// or sorted set, and removing the last deletes it.
//
// # Keeping data
//
// The store touches no disk, but has what it takes to. [Tx.Snapshot] fixes one
// moment, to be read while transactions go on. A [Journal] receives each
// transaction's effects, which depend on no clock or seed. Inside [Store.Load], a
// snapshot's entries and then [Tx.Apply] of the later records rebuild the state.
//
// The first edit of a long string or a filter that an open snapshot has yet to read
// copies it whole. Large sets and sorted sets copy only the members that change.
//
// # Caveats
//
//   - Transactions are isolated but, as in Redis, never rolled back.
//   - A handle ([Key], [Set] and so on) is valid until its transaction ends, and
//     refers to the name that it was opened with, which must not change meanwhile.
//   - Bytes that the store returns are borrowed. They must not be modified, and
//     are valid until the transaction next changes anything, or ends. Values and
//     members passed in are copied.
//   - Using a key that was not declared, or a typed handle on a key that holds
//     another type, is a programming error, and may panic.
//   - Times are Unix milliseconds. A key is gone from its deadline on.
package store
