//go:build !linux

package load

import "net"

func newSpinningSockets(conns []net.Conn) (sockets, error) { return newSleepingSockets(conns), nil }
