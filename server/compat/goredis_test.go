package compat

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/posydb/posy/server"
	"github.com/redis/go-redis/v9"
)

func TestGoRedis(t *testing.T) {
	for name, connect := range map[string]func(*testing.T) redis.UniversalClient{
		"TCP": func(t *testing.T) redis.UniversalClient {
			return redis.NewClient(&redis.Options{Addr: startPosy(t, server.Options{}).Addr()})
		},
		"RESP2": func(t *testing.T) redis.UniversalClient {
			return redis.NewClient(&redis.Options{Addr: startPosy(t, server.Options{}).Addr(), Protocol: 2})
		},
		"memory": func(t *testing.T) redis.UniversalClient {
			return redis.NewClient(&redis.Options{Dialer: startPosy(t, server.Options{NoTCP: true}).DialContext})
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := connect(t)
			t.Cleanup(func() { _ = client.Close() })
			goRedisFeed(t, client)
			goRedisSignUp(t, client)
			goRedisFriends(t, client)
			goRedisLeaderboard(t, client)
		})
	}
}

func wantResult[T any](t *testing.T, cmd interface {
	Result() (T, error)
	Args() []any
}, want T) {
	t.Helper()
	if got, err := cmd.Result(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v = %v, %v; want %v", cmd.Args(), got, err, want)
	}
}

func goRedisFeed(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	var adds []*redis.IntCmd
	pipeline := client.Pipeline()
	for i := range 1000 {
		adds = append(adds, pipeline.SAdd(ctx, "seen", i%10))
	}
	expire := pipeline.ExpireNX(ctx, "seen", time.Hour)
	if _, err := pipeline.Exec(ctx); err != nil {
		t.Fatal(err)
	}
	for i, add := range adds {
		if fresh := add.Val() == 1; fresh != (i < 10) {
			t.Fatalf("line %d: fresh = %v", i, fresh)
		}
	}
	wantResult(t, expire, true)
	wantResult(t, client.ExpireAt(ctx, "seen", time.Unix(1, 0)), true)
	wantResult(t, client.SIsMember(ctx, "seen", 1), false)
}

func goRedisSignUp(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	wantResult(t, client.BFReserve(ctx, "phones", 0.000001, 1000), "OK")
	if err := client.BFReserve(ctx, "phones", 0.000001, 1000).Err(); !redis.HasErrorPrefix(err, "item exists") {
		t.Errorf("a second BF.RESERVE: %v", err)
	}
	wantResult(t, client.BFAdd(ctx, "phones", "13800000001"), true)
	wantResult(t, client.BFMExists(ctx, "phones", "13800000001", "13800000002"), []bool{true, false})
	if info, err := client.BFInfo(ctx, "phones").Result(); err != nil || info.Capacity != 1000 || info.ItemsInserted != 1 {
		t.Errorf("BF.INFO = %+v, %v", info, err)
	}
}

func goRedisFriends(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	wantResult(t, client.SAdd(ctx, "{friends}:mine", "ann", "bo", "张三"), 3)
	wantResult(t, client.SAdd(ctx, "{friends}:theirs", "bo", "张三", "di"), 3)
	common := client.SInter(ctx, "{friends}:mine", "{friends}:theirs")
	slices.Sort(common.Val())
	wantResult(t, common, []string{"bo", "张三"})
	wantResult(t, client.SDiff(ctx, "{friends}:theirs", "{friends}:mine"), []string{"di"})
	wantResult(t, client.SUnionStore(ctx, "{friends}:all", "{friends}:mine", "{friends}:theirs"), 4)
}

func goRedisLeaderboard(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	transaction := client.TxPipeline()
	transaction.ZAdd(ctx, "board", redis.Z{Score: 100, Member: "p1"}, redis.Z{Score: 200, Member: "p2"})
	transaction.ExpireAt(ctx, "board", time.Unix(4102444800, 0))
	if _, err := transaction.Exec(ctx); err != nil {
		t.Fatal(err)
	}
	wantResult(t, client.ZIncrBy(ctx, "board", 0.5, "p1"), 100.5)
	wantResult(t, client.ZRevRangeWithScores(ctx, "board", 0, -1), []redis.Z{{Score: 200, Member: "p2"}, {Score: 100.5, Member: "p1"}})
	wantResult(t, client.ZRevRank(ctx, "board", "p1"), 1)
	wantResult(t, client.ExpireTime(ctx, "board"), 4102444800*time.Second)
}
