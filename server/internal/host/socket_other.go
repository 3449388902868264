//go:build !unix

package host

import (
	"net"

	"github.com/posydb/posy/server/internal/resp"
)

func newSocket(conn net.Conn, in *resp.Reader) socket { return portableSocket{conn, in} }
