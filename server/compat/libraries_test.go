package compat

import (
	"errors"
	"testing"
	"time"

	"github.com/bsm/redislock"
	"github.com/go-redis/redis_rate/v10"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"

	"github.com/posydb/posy/server/posytest"
)

// The libraries also watch the system's time, so a lease must outlast any test.
const lease = time.Hour

// startFrozen stops the clock on a whole second, which keeps redis_rate's
// floating-point arithmetic exact.
func startFrozen(t *testing.T) (*posytest.Server, *redis.Client) {
	t.Helper()
	srv := posytest.Start(t, posytest.Frozen())
	srv.SetTime(time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC))
	client := redis.NewClient(&redis.Options{Addr: srv.Addr()})
	t.Cleanup(func() { _ = client.Close() })
	return srv, client
}

// A holder reports whether each step was granted, and fails the test on any other error.
type holder struct{ lock, extend, unlock func() bool }

func TestRedsync(t *testing.T) {
	srv, client := startFrozen(t)
	locks := redsync.New(goredis.NewPool(client))
	granted := func(ok bool, err error) bool {
		_, taken := errors.AsType[*redsync.ErrTaken](err)
		if err != nil && !taken && !errors.Is(err, redsync.ErrLockAlreadyExpired) {
			t.Fatal(err)
		}
		return ok && err == nil
	}
	checkLock(t, srv, func(key string) holder {
		mutex := locks.NewMutex(key, redsync.WithExpiry(lease))
		return holder{
			lock:   func() bool { return granted(true, mutex.TryLock()) },
			extend: func() bool { return granted(mutex.Extend()) },
			unlock: func() bool { return granted(mutex.Unlock()) },
		}
	})
}

func TestRedislock(t *testing.T) {
	srv, client := startFrozen(t)
	granted := func(err error) bool {
		if err != nil && !errors.Is(err, redislock.ErrNotObtained) && !errors.Is(err, redislock.ErrLockNotHeld) {
			t.Fatal(err)
		}
		return err == nil
	}
	checkLock(t, srv, func(key string) holder {
		var lock *redislock.Lock
		return holder{
			lock: func() bool {
				var err error
				lock, err = redislock.Obtain(t.Context(), client, key, lease, nil)
				return granted(err)
			},
			extend: func() bool { return granted(lock.Refresh(t.Context(), lease, nil)) },
			unlock: func() bool { return granted(lock.Release(t.Context())) },
		}
	})
}

func checkLock(t *testing.T, srv *posytest.Server, newHolder func(key string) holder) {
	const key = "lock:leaderboard"
	ann, bo := newHolder(key), newHolder(key)
	want := func(claim string, holds bool) {
		t.Helper()
		if !holds {
			t.Fatalf("not so: %s\n%s", claim, srv.Dump())
		}
	}
	want("a free lock is granted", ann.lock())
	want("a second holder is refused", !bo.lock())

	srv.FastForward(lease / 2)
	want("the holder can extend the lock", ann.extend())
	srv.FastForward(lease - time.Millisecond)
	want("an extended lock lasts a whole new lease", !bo.lock())

	srv.FastForward(2 * time.Millisecond)
	want("an expired lock is granted", bo.lock())
	want("a lapsed holder cannot extend the lock", !ann.extend())
	want("a lapsed holder cannot release the lock", !ann.unlock())
	want("the holder can release the lock", bo.unlock())
	want("a released lock leaves no key", srv.Dump() == "")
}

func TestRedisRate(t *testing.T) {
	srv, client := startFrozen(t)
	limiter, limit := redis_rate.NewLimiter(client), redis_rate.PerHour(3)
	allow := func(want redis_rate.Result) {
		t.Helper()
		want.Limit = limit
		if got, err := limiter.Allow(t.Context(), "sign-up:ann", limit); err != nil || *got != want {
			t.Fatalf("Allow = %+v, %v; want %+v", got, err, want)
		}
	}
	const refill = 20 * time.Minute
	exhaust := func() {
		t.Helper()
		allow(redis_rate.Result{Allowed: 1, Remaining: 2, RetryAfter: -1, ResetAfter: refill})
		allow(redis_rate.Result{Allowed: 1, Remaining: 1, RetryAfter: -1, ResetAfter: 2 * refill})
		allow(redis_rate.Result{Allowed: 1, RetryAfter: -1, ResetAfter: time.Hour})
		allow(redis_rate.Result{RetryAfter: refill, ResetAfter: time.Hour})
	}
	exhaust()

	// The key is still there, so one request's refill can come only from TIME.
	srv.FastForward(refill - time.Second)
	allow(redis_rate.Result{RetryAfter: time.Second, ResetAfter: 2*refill + time.Second})
	srv.FastForward(time.Second)
	allow(redis_rate.Result{Allowed: 1, RetryAfter: -1, ResetAfter: time.Hour})
	allow(redis_rate.Result{RetryAfter: refill, ResetAfter: time.Hour})

	srv.FastForward(time.Hour + time.Millisecond)
	if dump := srv.Dump(); dump != "" {
		t.Fatalf("a full limit left keys:\n%s", dump)
	}
	srv.FastForward(time.Second - time.Millisecond)
	exhaust()
}
