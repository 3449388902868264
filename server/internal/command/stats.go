package command

import (
	"sync"
	"sync/atomic"
	"time"
)

// maxErrorCodes bounds errorstats, since scripts can make codes up.
const maxErrorCodes = 128

// stats are the server's counters, for INFO.
type stats struct {
	commands []commandStats // by row id

	connections, rejectedConnections atomic.Int64
	bytesIn, bytesOut                atomic.Int64
	hits, misses                     atomic.Int64
	errors                           atomic.Int64

	errorsMu     sync.Mutex
	errorsByCode map[string]int64
}

type commandStats struct {
	calls, nanoseconds, rejected, failed atomic.Int64
}

func (s *stats) countError(code string) {
	s.errors.Add(1)
	s.errorsMu.Lock()
	defer s.errorsMu.Unlock()
	if s.errorsByCode == nil {
		s.errorsByCode = map[string]int64{}
	}
	if s.errorsByCode[code] > 0 || len(s.errorsByCode) < maxErrorCodes {
		s.errorsByCode[code]++
	}
}

// A meter gathers a client's counts for a run of one command, so that a pipeline
// pays for the clock and the shared counters once per run.
type meter struct {
	row     *row
	running bool
	epoch   time.Time // measuring from a fixed time reads only the monotonic clock
	since   time.Duration

	calls, hits, misses         int64 // not yet in the server's stats
	commands, bytesIn, bytesOut int64 // not yet in the client's status
}

// turnTo starts a run of r, unless one is under way.
func (m *meter) turnTo(s *stats, r *row) {
	if m.row != r || !m.running {
		m.lap(s)
		m.row, m.running = r, true
	}
}

func (m *meter) flush(s *stats) {
	if m.running {
		m.lap(s)
		m.running = false
	}
}

func (m *meter) lap(s *stats) {
	if m.epoch.IsZero() {
		m.epoch = time.Now()
	}
	now := time.Since(m.epoch)
	if m.running {
		command := &s.commands[m.row.id]
		command.calls.Add(m.calls)
		command.nanoseconds.Add(int64(now - m.since))
		if m.hits > 0 {
			s.hits.Add(m.hits)
		}
		if m.misses > 0 {
			s.misses.Add(m.misses)
		}
	}
	m.commands += m.calls
	m.since, m.calls, m.hits, m.misses = now, 0, 0, 0
}
