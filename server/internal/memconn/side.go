package memconn

import (
	"net"
	"os"
	"sync"
	"time"
)

// side is the reading or the writing end of a stream, guarded by its lock.
type side struct {
	changed  sync.Cond
	closed   bool
	deadline time.Time
	timer    *time.Timer // runs only while a call waits, so deadlines are cheap to set
	waiters  int
}

// err returns the reason, if any, that calls on this side must fail.
func (s *side) err() error {
	switch {
	case s.closed:
		return net.ErrClosed
	case !s.deadline.IsZero() && time.Until(s.deadline) <= 0:
		return os.ErrDeadlineExceeded
	}
	return nil
}

// wait releases the lock until something changes or the deadline passes.
func (s *side) wait() {
	switch {
	case s.deadline.IsZero():
	case s.timer == nil:
		s.timer = time.AfterFunc(time.Until(s.deadline), s.wake)
	default:
		s.timer.Reset(time.Until(s.deadline))
	}
	s.waiters++
	s.changed.Wait()
	if s.waiters--; s.waiters == 0 && s.timer != nil {
		s.timer.Stop()
	}
}

// wake takes the lock so as not to miss a call that is about to wait.
func (s *side) wake() {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.changed.Broadcast()
}

func (s *side) setDeadline(t time.Time) error {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	s.deadline = t
	s.changed.Broadcast()
	return nil
}
