// Package system holds the real clock, for a store or server that was given no other.
package system

import "time"

// Clock is the system's clock.
type Clock struct{}

// Now is [time.Now].
func (Clock) Now() time.Time { return time.Now() }

// AfterFunc is [time.AfterFunc].
func (Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	return time.AfterFunc(d, f).Stop
}
