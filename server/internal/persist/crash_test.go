package persist

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

const alphabet = "abcdefghijklmnopqrstuvwxyz"

// A story is a run of operations. Each write makes two keys, in alphabetical order.
type story struct {
	*rig
	mu            sync.Mutex
	written, owed string
}

func (s *story) write() {
	if s.Refusal() != nil {
		return
	}
	letters := alphabet[len(s.written):][:2]
	s.written += letters
	if s.rig.write(letters) == nil && s.Status().LogEnabled {
		s.promise()
	}
}

func (s *story) promise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.owed = s.written
}

func (s *story) promiseUnless(err error) {
	if err == nil {
		s.promise()
	}
}

// tell goes through every kind of change to the files.
func (s *story) tell() {
	s.write()
	s.promiseUnless(s.Save())
	s.write()
	s.promiseUnless(s.configure(always))
	s.write()
	_ = s.rewrite()
	s.write()
	_ = s.configure(noLog)
	s.write()
	s.promiseUnless(s.configure(always)) // over the old log
	s.write()
	_ = s.configure(noLog)
	s.write()
	s.promiseUnless(s.Save()) // which removes the log
	s.promiseUnless(s.configure(always))
	s.write()
}

// crashes are the states of the files that a crash could leave, each with the
// most that was owed while it lasted.
type crashes map[string]crash

type crash struct {
	step, owed string
	content    files
}

func (c crashes) note(s *story, step string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, content := range []files{s.disk.afterKill(), s.disk.afterPowerCut()} {
		for name := range content {
			if strings.HasSuffix(name, temporarySuffix) {
				content[name] = "" // never read
			}
		}
		if id := fmt.Sprint(content); len(s.owed) >= len(c[id].owed) {
			c[id] = crash{step, s.owed, content}
		}
	}
}

func (c crashes) check(t *testing.T) {
	for _, crash := range c {
		r := newRig(t, crash.content, always)
		if err := r.open(); err != nil {
			t.Fatalf("a crash before %s leaves %s: %v", crash.step, crash.content.names(), err)
		}
		keys := r.keys()
		if !strings.HasPrefix(keys, crash.owed) || len(keys)%2 != 0 || keys != alphabet[:len(keys)] {
			t.Fatalf("a crash before %s leaves %q in %s, and %q was acknowledged", crash.step, keys, crash.content.names(), crash.owed)
		}
		r.stop()
	}
}

// The disk fails at each step in turn, once or for a while, and at each step of
// each such run the process or the machine may stop.
func TestFailureAndCrashAtEachStep(t *testing.T) {
	seen := crashes{}
	for _, outage := range []int{1, 6} {
		for first, steps := 0, 1; first <= steps; first++ {
			s := &story{rig: start(t, nil, noLog)}
			steps = 0
			s.disk.onStep(func(step string) error {
				seen.note(s, fmt.Sprintf("%q (step %d; %d fail from %d on)", step, steps, outage, first))
				if steps++; steps > first && steps <= first+outage {
					return errDisk
				}
				return nil
			})
			s.tell()
			s.pass(time.Minute)
			s.disk.onStep(nil)
			must(t, s.Refusal())
			must(t, s.configure(always))
			s.write()
			equal(t, "acknowledged after recovery", s.owed, s.written)
			seen.note(s, "the end")
			s.stop()
		}
	}
	seen.check(t)
}
