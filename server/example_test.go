package server_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"

	"github.com/posydb/posy/server"
)

func ExampleStart() {
	srv, err := server.Start(server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()

	// Any Redis client takes srv.Addr(). This one is written by hand.
	conn, err := net.Dial("tcp", srv.Addr())
	if err != nil {
		log.Print(err)
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "PING\r\n")
	replies := bufio.NewScanner(conn)
	replies.Scan()
	fmt.Println(replies.Text())
	// Output: +PONG
}

func ExampleServer_DialContext() {
	srv, err := server.Start(server.Options{NoTCP: true})
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()

	// With go-redis: redis.NewClient(&redis.Options{Dialer: srv.DialContext})
	conn, err := srv.DialContext(context.Background(), "", "")
	if err != nil {
		log.Print(err)
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "SADD seen a b a\r\nQUIT\r\n")
	for replies := bufio.NewScanner(conn); replies.Scan(); {
		fmt.Println(replies.Text())
	}
	// Output:
	// :2
	// +OK
}

func ExampleServer_Do() {
	srv, err := server.Start(server.Options{NoTCP: true})
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()

	ctx := context.Background()
	fmt.Println(srv.Do(ctx, "ZADD", "scores", "9.5", "ada", "7", "bob"))
	fmt.Println(srv.Do(ctx, "ZRANGE", "scores", "0", "-1", "WITHSCORES"))
	fmt.Println(srv.Do(ctx, "SCARD", "scores"))
	// Output:
	// 2 <nil>
	// [[bob 7] [ada 9.5]] <nil>
	// <nil> WRONGTYPE Operation against a key holding the wrong kind of value
}
