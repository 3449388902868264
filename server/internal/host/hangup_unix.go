//go:build unix && !linux

package host

import (
	"errors"
	"syscall"
)

// peerHasHungUp sees the end of a socket's input only if no bytes are unread.
func peerHasHungUp(fd uintptr) bool {
	n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
	return n == 0 && err == nil || errors.Is(err, syscall.ECONNRESET)
}
