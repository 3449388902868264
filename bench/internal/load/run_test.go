package load

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/posydb/posy/server"
)

func withEachClient(t *testing.T, test func(t *testing.T, e Endpoint, c *Client)) {
	for name, spin := range map[string]bool{"spinning": true, "sleeping": false} {
		t.Run(name, func(t *testing.T) {
			srv, err := server.Start(server.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer srv.Close()
			e := Endpoint{Addr: srv.Addr()}
			c, err := e.Connect(t.Context(), 3, spin)
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			test(t, e, c)
		})
	}
}

func TestRunSendsEachStepOnce(t *testing.T) {
	withEachClient(t, func(t *testing.T, e Endpoint, c *Client) {
		var pool Pool
		for i := range 100 {
			pool.Add(Int(1), "SADD", "set", strconv.Itoa(i))
			pool.Then(Int(1), "SISMEMBER", "set", strconv.Itoa(i))
		}
		result, err := c.Run(t.Context(), &pool, Plan{From: 90, Steps: 100, Pipeline: 7})
		if err != nil || result.Steps != 100 || result.Commands != 200 {
			t.Errorf("got %+v, %v", result, err)
		}
		if size, err := e.Do(t.Context(), "SCARD", "set"); size != "100" {
			t.Errorf("SCARD gives %q, %v", size, err)
		}
		if _, err := c.Run(t.Context(), &pool, Plan{Steps: 1, Pipeline: 1}); err == nil {
			t.Error("a repeated SADD passed for a new one")
		}
	})
}

func TestRunSendsMoreThanASocketHolds(t *testing.T) {
	withEachClient(t, func(t *testing.T, _ Endpoint, c *Client) {
		var pool Pool
		big := strings.Repeat("x", 6<<20)
		for i := range 4 {
			pool.Add(Int(1), "SADD", strconv.Itoa(i), big)
			pool.Then(Members([]string{big}), "SMEMBERS", strconv.Itoa(i))
		}
		result, err := c.Run(t.Context(), &pool, Plan{Steps: 4, Pipeline: 1, Rate: 1e6})
		if err != nil || len(result.Latencies) != 4 {
			t.Errorf("got %+v, %v", result, err)
		}
	})
}

func TestRunStops(t *testing.T) {
	withEachClient(t, func(t *testing.T, _ Endpoint, c *Client) {
		var pool Pool
		pool.Add(Int(0), "SCARD", "set")
		endless := Plan{Steps: math.MaxInt, Pipeline: 1, Duration: time.Millisecond}
		if result, err := c.Run(t.Context(), &pool, endless); err != nil || result.Steps < 3 {
			t.Errorf("with a duration: got %+v, %v", result, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		endless.Duration = 0
		if _, err := c.Run(ctx, &pool, endless); !errors.Is(err, context.Canceled) {
			t.Errorf("when cancelled: got %v", err)
		}
	})
}

func TestLatencyRunsFromWhenARequestWasDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool Pool
		pool.Add(Int(0), "DBSIZE")
		near, far := net.Pipe()
		go func() {
			time.Sleep(35 * time.Millisecond) // the stall also keeps the client from sending
			replies := make(chan struct{}, 5)
			go func() {
				for range replies {
					_, _ = far.Write([]byte(":0\r\n"))
				}
			}()
			defer close(replies)
			for request := slices.Clone(pool.wire); ; replies <- struct{}{} {
				if _, err := io.ReadFull(far, request); err != nil {
					return
				}
			}
		}()
		c := NewClient(near)
		defer c.Close()
		result, err := c.Run(t.Context(), &pool, Plan{Steps: 5, Pipeline: 1, Rate: 100})
		const ms = time.Millisecond
		if want := []time.Duration{35 * ms, 25 * ms, 15 * ms, 5 * ms, 0}; err != nil || !slices.Equal(result.Latencies, want) {
			t.Errorf("got %v, %v; want %v", result.Latencies, err, want)
		}
	})
}
