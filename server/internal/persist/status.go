package persist

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Status is what INFO persistence and LASTSAVE report.
type Status struct {
	Changes  int64     // since the last save
	LastSave time.Time // or the start, if there has been none
	Save     TaskStatus
	Rewrite  TaskStatus

	LogEnabled  bool
	LogErr      error // why the log cannot be written
	LogSize     int64 // with its base
	LogBaseSize int64
	LogPending  int64 // bytes not yet written
}

// TaskStatus describes either saves or rewrites.
type TaskStatus struct {
	Running, Scheduled bool
	Count              int64         // of those that succeeded
	Err                error         // of the last in the background, until one succeeds
	Elapsed            time.Duration // of the one running, or else -1s
	LastDuration       time.Duration // of the last in the background, or else -1s
}

// Status is safe inside a transaction.
func (d *Dir) Status() Status {
	log, changes := d.journal.state(), d.store.Stats().Changes
	d.mu.Lock()
	defer d.mu.Unlock()
	return Status{
		Changes: max(changes-d.savedChanges, 0), LastSave: d.saves.succeeded,
		Save: d.statusOf(saving), Rewrite: d.statusOf(rewriting),
		LogEnabled: d.logging.Load(), LogErr: d.journal.err(),
		LogSize: log.size, LogBaseSize: log.baseSize, LogPending: log.pending,
	}
}

func (d *Dir) statusOf(t task) TaskStatus {
	h := d.historyOf(t)
	s := TaskStatus{
		Running: d.turn == t, Scheduled: h.scheduled, Count: h.count, Err: h.err,
		Elapsed: -time.Second, LastDuration: -time.Second,
	}
	if s.Running {
		s.Elapsed = max(d.clock.Now().Sub(h.started), 0)
	}
	if !h.ended.IsZero() {
		s.LastDuration = h.took
	}
	return s
}

// A history is that of either saves or rewrites.
type history struct {
	scheduled          bool
	count              int64
	started, succeeded time.Time

	// Of the last in the background:
	ended time.Time
	took  time.Duration
	err   error
}

func (d *Dir) historyOf(t task) *history {
	switch t {
	case saving:
		return &d.saves
	case rewriting:
		return &d.rewrites
	}
	return nil
}

func (h *history) failedWithin(delay time.Duration, now time.Time) bool {
	return h.err != nil && now.Sub(h.ended).Abs() < delay
}

func (d *Dir) noteSaved(changes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.savedChanges = changes
	d.saves.count++
	d.saves.succeeded, d.saves.err = d.clock.Now(), nil
	d.updateSaveRefusal()
}

func (d *Dir) noteBackground(t task, err error) {
	if errors.Is(err, context.Canceled) || errors.Is(err, errAbandoned) {
		return
	}
	switch {
	case err == nil:
	case t == saving:
		d.logger.Error("the background save failed", "error", err)
	default:
		d.logger.Error("the rewrite of the log failed", "error", err)
	}
	d.mu.Lock()
	h := d.historyOf(t)
	h.ended, h.err = d.clock.Now(), err
	h.took = max(h.ended.Sub(h.started), 0)
	if t == rewriting && err == nil {
		h.count++
	}
	d.mu.Unlock()
	if t == saving {
		d.applySaveRules()
	}
}

// updateSaveRefusal needs mu.
func (d *Dir) updateSaveRefusal() {
	if settings := d.config(); d.saves.err == nil || !settings.StopWritesOnSaveError || len(settings.Save) == 0 {
		d.saveRefusal.Store(nil)
		return
	}
	err := fmt.Errorf("the last background save failed: %w", d.saves.err)
	d.saveRefusal.Store(&err)
}
