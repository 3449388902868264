package compat

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/posydb/posy/server/posytest"
)

// patience turns an event that never comes into a failure.
const patience = time.Minute

func await[T any](t *testing.T, events <-chan T) (event T) {
	t.Helper()
	select {
	case event = <-events:
	case <-time.After(patience):
		t.Fatalf("no %T came", event)
	}
	return event
}

func TestGoRedisPubSub(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		t.Run(fmt.Sprint("RESP", protocol), func(t *testing.T) {
			srv, ctx := posytest.Start(t), t.Context()
			client := redis.NewClient(&redis.Options{Addr: srv.Addr(), Protocol: protocol})
			defer client.Close()
			subscriber := client.Subscribe(ctx, "news")
			defer subscriber.Close()
			receives := func(err error, want any) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
				if got, err := subscriber.ReceiveTimeout(ctx, patience); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("received %v, %v; want %v", got, err, want)
				}
			}
			receives(nil, &redis.Subscription{Kind: "subscribe", Channel: "news", Count: 1})
			receives(subscriber.PSubscribe(ctx, "scores:*"), &redis.Subscription{Kind: "psubscribe", Channel: "scores:*", Count: 2})
			receives(subscriber.SSubscribe(ctx, "shard"), &redis.Subscription{Kind: "ssubscribe", Channel: "shard", Count: 1})
			receives(client.Publish(ctx, "news", "a\r\nb").Err(), &redis.Message{Channel: "news", Payload: "a\r\nb"})
			receives(client.Publish(ctx, "scores:ann", 7).Err(), &redis.Message{Pattern: "scores:*", Channel: "scores:ann", Payload: "7"})
			receives(client.SPublish(ctx, "shard", "c").Err(), &redis.Message{Channel: "shard", Payload: "c"})
			receives(subscriber.Unsubscribe(ctx, "news"), &redis.Subscription{Kind: "unsubscribe", Channel: "news", Count: 1})
			wantResult(t, client.Publish(ctx, "news", "unheard"), 0)
			receives(subscriber.Ping(ctx, "last"), &redis.Pong{Payload: "last"})
			wantNoRefusalsBut(t, srv, maintenanceProbe)
		})
	}
}

func TestRueidisCache(t *testing.T) {
	srv, ctx := posytest.Start(t), t.Context()
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{srv.Addr()}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	// read reports whether the value came from the cache, by the word of both sides.
	read := func() (value string, local bool) {
		t.Helper()
		before := timesSent(srv, "GET")
		result := client.DoCache(ctx, client.B().Get().Key("price").Cache(), time.Hour)
		value, err := result.ToString()
		if asked := timesSent(srv, "GET") > before; err != nil && !rueidis.IsRedisNil(err) || asked == result.IsCacheHit() {
			t.Fatalf("a hit: %v; posy was asked: %v; %v", result.IsCacheHit(), asked, err)
		}
		return value, result.IsCacheHit()
	}
	for _, step := range []struct {
		change []string
		want   string
	}{
		{[]string{"SET", "price", "10"}, "10"},
		{[]string{"INCR", "price"}, "11"},
		{[]string{"FLUSHALL"}, ""},
		{[]string{"SET", "price", "12"}, "12"},
		{[]string{"PEXPIREAT", "price", "1"}, ""},
	} {
		srv.Do(step.change...)
		// With default options rueidis announces no invalidation: it shows as the first miss.
		value, local := read()
		for deadline := time.Now().Add(patience); local && time.Now().Before(deadline); runtime.Gosched() {
			value, local = read()
		}
		if local || value != step.want {
			t.Fatalf("after %s: read %q, want %q; from the cache: %v", step.change, value, step.want, local)
		}
		if value, local = read(); !local || value != step.want {
			t.Fatalf("after %s: read %q again, want %q; from the cache: %v", step.change, value, step.want, local)
		}
	}
	wantNoRefusalsBut(t, srv, clusterProbe)
}
