//go:build !unix

package host

import "net"

func newSocket(conn net.Conn) socket { return portableSocket{conn} }
