package compat

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"
	"github.com/posydb/posy/server"
)

func TestRedigo(t *testing.T) {
	srv := startPosy(t, server.Options{})
	conn, err := redis.Dial("tcp", srv.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	redigoFeed(t, conn)
	redigoSignUp(t, conn)
	redigoFriends(t, conn)
	redigoLeaderboard(t, conn)
	redigoReports(t, conn)
	wantJobsDone(t, srv)
}

// expecting returns a check that takes the two results of a redigo reply helper.
func expecting[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func redigoFeed(t *testing.T, conn redis.Conn) {
	added := make([]int, 1000)
	for i := range added {
		if err := conn.Send("SADD", "seen", i%10); err != nil {
			t.Fatal(err)
		}
		added[i%10] = 1
	}
	expecting(t, added)(redis.Ints(conn.Do("")))
	expecting(t, true)(redis.Bool(conn.Do("EXPIRE", "seen", 3600, "NX")))
	expecting(t, false)(redis.Bool(conn.Do("EXPIRE", "seen", 60, "NX")))
	expecting(t, true)(redis.Bool(conn.Do("EXPIREAT", "seen", 1)))
	expecting(t, false)(redis.Bool(conn.Do("SISMEMBER", "seen", 1)))
}

func redigoSignUp(t *testing.T, conn redis.Conn) {
	expecting(t, "OK")(redis.String(conn.Do("BF.RESERVE", "phones", 0.000001, 1000)))
	if reply, _ := conn.Do("BF.RESERVE", "phones", 0.000001, 1000); reply != redis.Error("ERR item exists") {
		t.Errorf("a second BF.RESERVE: %v", reply)
	}
	expecting(t, true)(redis.Bool(conn.Do("BF.ADD", "phones", "13800000001")))
	expecting(t, []int{1, 0})(redis.Ints(conn.Do("BF.MEXISTS", "phones", "13800000001", "13800000002")))
}

func redigoFriends(t *testing.T, conn redis.Conn) {
	expecting(t, 3)(redis.Int(conn.Do("SADD", "mine", "ann", "bo", "张三")))
	expecting(t, 3)(redis.Int(conn.Do("SADD", "theirs", "bo", "张三", "di")))
	common, err := redis.Strings(conn.Do("SINTER", "mine", "theirs"))
	slices.Sort(common)
	expecting(t, []string{"bo", "张三"})(common, err)
	expecting(t, []string{"di"})(redis.Strings(conn.Do("SDIFF", "theirs", "mine")))
	expecting(t, 4)(redis.Int(conn.Do("SUNIONSTORE", "all", "mine", "theirs")))
}

func redigoLeaderboard(t *testing.T, conn redis.Conn) {
	create := redis.NewScript(1, leaderboardScript)
	expecting(t, true)(redis.Bool(create.Do(conn, "board", 3600, 100, "p1", 200, "p2")))
	expecting(t, false)(redis.Bool(create.Do(conn, "board", 3600, 5, "p9")))
	if ttl, err := redis.Int(conn.Do("TTL", "board")); ttl < 3000 || ttl > 3600 {
		t.Errorf("TTL = %d, %v", ttl, err)
	}
	expecting(t, 100.5)(redis.Float64(conn.Do("ZINCRBY", "board", 0.5, "p1")))
	expecting(t, map[string]float64{"p1": 100.5, "p2": 200})(redis.Float64Map(conn.Do("ZRANGE", "board", 0, -1, "WITHSCORES")))
	expecting(t, 1)(redis.Int(conn.Do("ZREVRANK", "board", "p1")))
}

func redigoReports(t *testing.T, conn redis.Conn) {
	if list, err := redis.String(conn.Do("CLIENT", "LIST")); !strings.Contains(list, " cmd=client|list ") {
		t.Errorf("CLIENT LIST = %q, %v", list, err)
	}
	if info, err := redis.String(conn.Do("INFO")); !strings.Contains(info, "\ndb0:keys=5,expires=1,") {
		t.Errorf("INFO = %q, %v", info, err)
	}
}
