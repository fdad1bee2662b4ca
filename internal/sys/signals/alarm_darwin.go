package signals

import "time"

// Alarm does nothing: macOS has no timer that continues a stopped process.
type Alarm struct{}

// Set does nothing.
func (*Alarm) Set(time.Duration) {}

// Stop does nothing.
func (*Alarm) Stop() {}
