//go:build unix

package host

import (
	"net"
	"syscall"
)

// socketTryWrite returns a function that writes what the socket takes at once.
func socketTryWrite(socket net.Conn) func([]byte) int {
	raw, err := socket.(syscall.Conn).SyscallConn()
	if err != nil {
		return func([]byte) int { return 0 }
	}
	var pending []byte
	var written int
	write := func(fd uintptr) bool {
		written, _ = syscall.Write(int(fd), pending)
		return true
	}
	return func(p []byte) int {
		pending, written = p, 0
		_ = raw.Write(write) // the blocking write that follows meets any error again
		pending = nil
		return max(written, 0)
	}
}
