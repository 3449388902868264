//go:build !unix

package host

import "net"

// socketTryWrite leaves all writing to the outbox's goroutine.
func socketTryWrite(net.Conn) func([]byte) int {
	return func([]byte) int { return 0 }
}
