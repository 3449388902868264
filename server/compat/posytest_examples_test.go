package compat

// These tests show each ability of posytest, as a user would apply it to the
// small application at the top.

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/posydb/posy/server/posytest"
)

// unusedAddr keeps go-redis from looking up "localhost", which a synctest bubble
// does not survive.
const unusedAddr = "127.0.0.1:0"

type app struct {
	redis *redis.Client
	users map[string]bool // the database, by phone number
}

func newApp(t *testing.T, options *redis.Options) app {
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.ContextTimeoutEnabled = true
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return app{client, map[string]bool{}}
}

// isNewLine lets a line pass when in doubt, since a duplicate is better than a loss.
func (a app) isNewLine(ctx context.Context, line string) bool {
	added, err := a.redis.SAdd(ctx, "seen", line).Result()
	return err != nil || added == 1
}

func (a app) phoneIsTaken(ctx context.Context, phone string) bool {
	maybe, err := a.redis.BFExists(ctx, "phones", phone).Result()
	return (maybe || err != nil) && a.users[phone]
}

func (a app) friends(ctx context.Context, user string) ([]string, error) {
	var friends []string
	for cursor := uint64(0); ; {
		page, next, err := a.redis.SScan(ctx, "friends:"+user, cursor, "", 0).Result()
		if err != nil {
			return nil, err
		}
		friends = append(friends, page...)
		if cursor = next; cursor == 0 {
			slices.Sort(friends)
			return slices.Compact(friends), nil
		}
	}
}

// score adds to a leaderboard that lasts six hours from its first entry.
func (a app) score(ctx context.Context, user string, points float64) error {
	_, err := a.redis.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.ZIncrBy(ctx, "board", points, user)
		tx.ExpireNX(ctx, "board", 6*time.Hour)
		return nil
	})
	return err
}

func (a app) mustScore(t *testing.T, user string, points float64) {
	t.Helper()
	if err := a.score(t.Context(), user, points); err != nil {
		t.Fatal(err)
	}
}

func TestExampleStartAndCommands(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t)
	app := newApp(t, &redis.Options{Addr: srv.Addr()})
	srv.Do("SADD", "seen", "old")

	if app.isNewLine(t.Context(), "old") {
		t.Error("an old line passed")
	}
	commands := srv.Commands()
	if last := commands[len(commands)-1]; !slices.Equal(last, []string{"sadd", "seen", "old"}) {
		t.Errorf("the last command was %q", last)
	}
}

func TestExampleFastForwardAndDump(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t, posytest.Frozen())
	app := newApp(t, &redis.Options{Addr: srv.Addr()})

	app.mustScore(t, "ann", 20)
	srv.FastForward(5 * time.Hour)
	app.mustScore(t, "bo", 35)
	if dump := srv.Dump(); dump != `"board" zset {"ann": 20, "bo": 35} ttl=1h0m0s`+"\n" {
		t.Errorf("a later score must not prolong the board:\n%s", dump)
	}
}

func TestExampleSetTime(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t, posytest.Frozen())
	app := newApp(t, &redis.Options{Addr: srv.Addr()})
	midnight := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

	srv.SetTime(midnight.Add(-6 * time.Hour))
	app.mustScore(t, "ann", 20)
	if end := srv.Do("EXPIRETIME", "board").Int(); int64(end) != midnight.Unix() {
		t.Errorf("the board ends at %d", end)
	}
}

func TestExampleSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := posytest.Start(t, posytest.InMemory())
		app := newApp(t, &redis.Options{Addr: unusedAddr, Dialer: srv.DialContext})

		app.mustScore(t, "ann", 20)
		time.Sleep(6 * time.Hour)
		if srv.Do("EXISTS", "board").Bool() {
			t.Error("the board outlived its six hours")
		}
	})
}

func TestExampleSeed(t *testing.T) {
	t.Parallel()
	suggest := func() []string {
		srv := posytest.Start(t, posytest.Seed(42))
		srv.Do("SADD", "friends:ann", "bo", "cy", "di", "ed", "flo", "gus")
		return newApp(t, &redis.Options{Addr: srv.Addr()}).redis.SRandMemberN(t.Context(), "friends:ann", 3).Val()
	}
	if first, second := suggest(), suggest(); len(first) != 3 || !slices.Equal(first, second) {
		t.Errorf("suggested %q, then %q", first, second)
	}
}

func TestExampleCluster(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t, posytest.Cluster())
	app := newApp(t, &redis.Options{Addr: srv.Addr()})

	if err := app.redis.SInter(t.Context(), "friends:ann", "friends:bo").Err(); !errors.Is(err, redis.ErrCrossSlot) {
		t.Errorf("common friends across slots: %v", err)
	}
}

func TestExampleFalsePositive(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t)
	app := newApp(t, &redis.Options{Addr: srv.Addr()})

	srv.FalsePositive("phones", "13800000001")
	if app.phoneIsTaken(t.Context(), "13800000001") {
		t.Error("a new user was turned away on the filter's word")
	}
}

func TestExampleAwkwardCursors(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t, posytest.AwkwardCursors())
	app := newApp(t, &redis.Options{Addr: srv.Addr()})
	srv.Do("SADD", "friends:ann", "bo", "cy")

	if friends, err := app.friends(t.Context(), "ann"); err != nil || !slices.Equal(friends, []string{"bo", "cy"}) {
		t.Errorf("got %q, %v", friends, err)
	}
}

func TestExampleErrorReplies(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t)
	app := newApp(t, &redis.Options{Addr: srv.Addr()})

	srv.Inject(posytest.Fault{Command: "@write", Key: "board", Times: 1, Error: posytest.OOM})
	if err := app.score(t.Context(), "ann", 20); err == nil || srv.Dump() != "" {
		t.Errorf("got %v, and the data:\n%s", err, srv.Dump())
	}

	app.users["13800000001"] = true
	srv.SetError(posytest.Loading)
	if !app.phoneIsTaken(t.Context(), "13800000001") {
		t.Error("without the filter, the database must decide")
	}
}

func TestExampleDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		srv := posytest.Start(t, posytest.InMemory())
		app := newApp(t, &redis.Options{Addr: unusedAddr, Dialer: srv.DialContext})
		app.users["13800000001"] = true
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()

		srv.Inject(posytest.Fault{Command: "BF.EXISTS", Delay: time.Minute})
		start := time.Now()
		if taken := app.phoneIsTaken(ctx, "13800000001"); !taken || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", taken, time.Since(start))
		}
	})
}

func TestExampleDrop(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t)
	app := newApp(t, &redis.Options{Addr: srv.Addr()})

	srv.Inject(posytest.Fault{Command: "EXEC", Times: 1, Drop: posytest.DropAfter})
	if err := app.score(t.Context(), "ann", 20); err == nil {
		t.Error("the lost reply went unnoticed")
	}
	if points := srv.Do("ZSCORE", "board", "ann").Int(); points != 20 {
		t.Errorf("ann has %d points: a retry must not count them twice", points)
	}
}

func TestExampleRestart(t *testing.T) {
	t.Parallel()
	srv := posytest.Start(t)
	app := newApp(t, &redis.Options{Addr: srv.Addr()})
	srv.Do("SADD", "seen", "old")

	srv.Stop()
	if !app.isNewLine(t.Context(), "new") {
		t.Error("a line was lost while the server was down")
	}
	srv.Restart()
	if app.isNewLine(t.Context(), "old") {
		t.Error("an old line passed after a restart")
	}
	srv.RestartEmpty()
	if !app.isNewLine(t.Context(), "old") || !strings.Contains(srv.Dump(), `"old"`) {
		t.Error("a forgotten line was not taken anew")
	}
}
