package server_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/posydb/posy/server"
)

// BenchmarkPublish times a pipeline of messages until every subscriber has read them.
func BenchmarkPublish(b *testing.B) {
	const batch = 100
	pipeline := strings.Repeat(request("PUBLISH", "news", "hello"), batch)
	for _, audience := range []int{0, 1, 100} {
		b.Run(fmt.Sprint(audience, " subscribers"), func(b *testing.B) {
			srv, err := server.Start(server.Options{})
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = srv.Close() }()
			exchange := func(conn net.Conn, requests string, replyBytes int) {
				_, _ = io.WriteString(conn, requests) // a failure shows below
				if _, err := io.CopyN(io.Discard, conn, int64(replyBytes)); err != nil {
					b.Fatal(err)
				}
			}
			conns := make([]net.Conn, 1+audience)
			for i := range conns {
				if conns[i], err = new(net.Dialer).DialContext(b.Context(), "tcp", srv.Addr()); err != nil {
					b.Fatal(err)
				}
				b.Cleanup(func() { _ = conns[i].Close() })
			}
			for _, conn := range conns[1:] {
				exchange(conn, "SUBSCRIBE news\r\n", len("*3\r\n$9\r\nsubscribe\r\n$4\r\nnews\r\n:1\r\n"))
			}
			replies, messages := batch*len(fmt.Sprintf(":%d\r\n", audience)), batch*len(request("message", "news", "hello"))
			for b.Loop() {
				exchange(conns[0], pipeline, replies)
				for _, conn := range conns[1:] {
					exchange(conn, "", messages)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch), "ns/message")
		})
	}
}
