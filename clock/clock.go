// Package clock is the product's one source of time.
package clock

import (
	"sync/atomic"
	"time"
)

// Clock is real time plus an offset, which only tests, the benchmark and the
// demo's sample history move. The zero value tells real time.
type Clock struct{ offset atomic.Int64 }

// Now is in UTC and whole milliseconds, as the API shows it.
func (c *Clock) Now() time.Time {
	return time.Now().Add(c.Offset()).UTC().Truncate(time.Millisecond)
}

// Offset is what the database adds to its own time when it stamps a row.
func (c *Clock) Offset() time.Duration { return time.Duration(c.offset.Load()) }

// Advance moves the clock by d.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }

// Set makes it t now; time runs on from there.
func (c *Clock) Set(t time.Time) { c.offset.Store(int64(time.Until(t))) }

// Reset returns to real time.
func (c *Clock) Reset() { c.offset.Store(0) }
