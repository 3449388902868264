package persist

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/posydb/posy/store"
)

// An alarm is a timer that can be set again, and closed for good.
type alarm struct {
	clock store.Clock
	ring  func()

	armed   atomic.Bool
	mu      sync.Mutex
	stop    func() bool
	closed  bool
	ringing sync.WaitGroup
}

// setSoon sets the alarm to tendInterval, unless it is set already.
func (a *alarm) setSoon() {
	if !a.armed.Load() {
		a.set(tendInterval)
	}
}

func (a *alarm) set(after time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.disarm()
	if !a.closed {
		a.armed.Store(true)
		a.stop = a.clock.AfterFunc(after, a.fire)
	}
}

func (a *alarm) clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.disarm()
}

// close also waits for a ring in progress.
func (a *alarm) close() {
	a.mu.Lock()
	a.closed = true
	a.disarm()
	a.mu.Unlock()
	a.ringing.Wait()
}

func (a *alarm) disarm() {
	if a.armed.Swap(false) {
		a.stop()
	}
}

func (a *alarm) fire() {
	a.mu.Lock()
	if a.closed {
		a.mu.Unlock()
		return
	}
	a.disarm()
	a.ringing.Add(1)
	a.mu.Unlock()
	defer a.ringing.Done()
	a.ring()
}
