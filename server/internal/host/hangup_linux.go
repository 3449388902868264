package host

import "golang.org/x/sys/unix"

// peerHasHungUp sees the end of a socket's input even behind unread bytes.
func peerHasHungUp(fd uintptr) bool {
	events := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}
	n, _ := unix.Poll(events, 0)
	return n > 0
}
