// Package resp is the Redis wire protocol without the I/O: a [Reader] that
// frames requests, a [Writer] that encodes replies in RESP2 or RESP3, a [Value]
// that holds a decoded reply, and numbers read and printed as Redis does.
package resp
