//go:build unix

package supervisor

import (
	"os"
	"time"

	"gsh/internal/wire"
)

// leastPatience is what a wait gets when its call has no time left.
const leastPatience = time.Second

// giveUpAt returns when a wait on the call's behalf, begun at the given time,
// has to end. The zero time means never.
func (c *call) giveUpAt(began time.Time) time.Time {
	if c == nil {
		return time.Time{}
	}
	limit := c.startBy
	if clock := c.clock.Load(); clock != nil {
		limit = clock.expiry()
	}
	switch earliest := began.Add(leastPatience); {
	case c.signalled.Load() && c.shellEnded.Load(), !limit.IsZero() && limit.Before(earliest):
		return earliest
	default:
		return limit
	}
}

// patience is how long a wait that begins now may take, or 0 for no limit.
func (c *call) patience() time.Duration {
	if limit := c.giveUpAt(time.Now()); !limit.IsZero() {
		return time.Until(limit)
	}
	return 0
}

// toCaller runs work that writes to the caller, who may not be reading, and
// reports whether it ended in time. Once one has not, no more is started.
func (r *reporter) toCaller(work func()) (finished bool) {
	c := r.call.Load()
	if c == nil {
		work()
		return true
	}
	if c.unread.Load() {
		return false
	}
	began, done := time.Now(), make(chan struct{})
	go Guarded(func() {
		work()
		close(done)
	})
	// The limit moves when a command extends the deadline, or a signal comes.
	for review := time.Tick(leastPatience / 4); ; {
		select {
		case <-done:
			return true
		case now := <-review:
			if limit := c.giveUpAt(began); !limit.IsZero() && now.After(limit) {
				c.unread.Store(true)
				return false
			}
		}
	}
}

// exitIfStuck is the last resort for a call that has ended but cannot be wound
// up, as when a disk does not answer.
func (r *reporter) exitIfStuck(c *call) (cancel func() bool) {
	const overtime = 15 * time.Second
	if c.clock.Load() == nil {
		return func() bool { return false }
	}
	return time.AfterFunc(c.patience()+overtime, func() {
		if c.asksAtEnd.Load() {
			return // a person's time is not the call's
		}
		r.warn("the call has ended, but its records could not be completed by its deadline")
		os.Exit(wire.StatusTimedOut)
	}).Stop
}
