//go:build unix

package supervisor

import (
	"fmt"
	"sync"
	"time"

	"gsh/internal/config"
	"gsh/internal/steering"
	"gsh/internal/sys/signals"
)

// timeLimit is how long a call may run. Commands may raise it up to the ceiling,
// unless it is fixed. Zero means no limit.
type timeLimit struct {
	allowed, ceiling time.Duration
	fixed            bool
}

func timeLimitOf(c *config.Config) timeLimit {
	return timeLimit{c.Timeout, c.MaxTimeout, c.FixedTimeout}
}

// deadline times one call. A nil deadline never expires.
type deadline struct {
	mu sync.Mutex
	timeLimit
	// start moves forward by each pause.
	start time.Time
	timer *time.Timer
	// alarm keeps a stop signal from holding the timer up.
	alarm    signals.Alarm
	pauses   int
	pausedAt time.Time
	over     bool
}

func startDeadline(limit timeLimit, expire func()) *deadline {
	if limit.allowed == 0 {
		return nil
	}
	d := &deadline{start: time.Now(), timeLimit: limit}
	d.timer = time.AfterFunc(limit.allowed, expire)
	d.alarm.Set(limit.allowed)
	return d
}

// extend makes sure that a command starting now has the given time.
func (d *deadline) extend(by time.Duration) {
	if d == nil || d.fixed || by == 0 {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	// The slack lets `timeout N` fire first, and report in its own way.
	const slack = 2 * time.Second
	wanted := time.Since(d.start).Truncate(time.Second) + by + slack
	if d.ceiling > 0 {
		wanted = min(wanted, d.ceiling)
	}
	if wanted > d.allowed && !d.over && (d.pauses > 0 || d.timer.Stop()) {
		d.allowed = wanted
		d.arm()
	}
}

// pause stops the clock until resume is called.
func (d *deadline) pause() (resume func()) {
	if d == nil {
		return func() {}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pauses++; d.pauses == 1 {
		d.pausedAt = time.Now()
		d.over = !d.timer.Stop()
		d.alarm.Stop()
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.pauses--; d.pauses == 0 {
			d.start = d.start.Add(time.Since(d.pausedAt))
			d.arm()
		}
	}
}

func (d *deadline) arm() {
	if d.pauses == 0 && !d.over {
		d.timer.Reset(d.allowed - time.Since(d.start))
		d.alarm.Set(d.allowed - time.Since(d.start))
	}
}

func (d *deadline) paused() bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pauses > 0
}

// expireNow takes back the time that is left.
func (d *deadline) expireNow() {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.over && d.pauses == 0 && d.timer.Stop() {
		d.allowed = time.Since(d.start).Truncate(time.Second)
		d.arm()
	}
}

// expiry returns when the time runs out, if the clock runs on from now.
func (d *deadline) expiry() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pauses > 0 {
		return d.start.Add(d.allowed + time.Since(d.pausedAt))
	}
	return d.start.Add(d.allowed)
}

func (d *deadline) stop() {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.over = true
	d.timer.Stop()
	d.alarm.Stop()
}

// note explains an expiry, and how to get longer.
func (d *deadline) note(command string) steering.Note {
	d.mu.Lock()
	defer d.mu.Unlock()
	const background = "run it in the background, as in `CMD >/tmp/out.log 2>&1 &`"
	why, instead := "the call reached its time limit", background
	switch {
	case d.fixed:
		why = "GSH_TIMEOUT limits every call, and only the user can raise it"
	case d.ceiling > 0 && d.allowed >= d.ceiling:
		why = "the call reached max_timeout, which only the user can raise"
	default:
		longer := max(5*time.Minute, 2*d.allowed)
		if d.ceiling > 0 {
			longer = min(longer, d.ceiling)
		}
		instead = fmt.Sprintf("give it longer with `timeout %d CMD`, or %s", int(longer.Seconds()), background)
	}
	return steering.Note{
		Headline: "timed out after " + config.FormatDuration(d.allowed), Subject: command, Why: why, Instead: instead,
		Closing: []string{"It was ended with everything that it started. Its output so far is above."},
	}
}
