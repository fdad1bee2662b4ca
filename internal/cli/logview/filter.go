package logview

import (
	"fmt"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/config"
)

// Filter selects records. Its zero value selects all.
type Filter struct {
	Denied, Failed             bool
	Since, Until               time.Time
	Session, Agent, Call, Rule string
	// Text must occur in the command, path, host or prompt, in any letter case.
	Text string
}

// Match reports whether a record passes every test.
func (f Filter) Match(r audit.Record) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return (!f.Denied || r.Refused()) && (!f.Failed || r.Status != nil && *r.Status != 0) &&
		!r.Time.Before(f.Since) && (f.Until.IsZero() || r.Time.Before(f.Until)) &&
		is(f.Session, r.Session) && is(f.Agent, r.Agent) && is(f.Call, r.Call) && is(f.Rule, r.Rule) &&
		(f.Text == "" || strings.Contains(strings.ToLower(strings.Join([]string{r.Command, r.Path, r.To, r.Host, r.Prompt}, "\n")), strings.ToLower(f.Text)))
}

// ParseTime reads a moment as people give it: an age, a time of day, a date, or
// both. Without a zone it is in now's. The result always is, since it is shown without one.
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	year, month, day := now.Date()
	switch strings.ToLower(text) {
	case "now":
		return now, nil
	case "today":
		return time.Date(year, month, day, 0, 0, 0, 0, now.Location()), nil
	case "yesterday":
		return time.Date(year, month, day-1, 0, 0, 0, 0, now.Location()), nil
	}
	// A bare number could be seconds, an hour of the day or a year.
	if age, ok := config.ParseDuration(strings.TrimSuffix(strings.TrimPrefix(text, "-"), " ago")); ok && strings.Trim(text, "-0123456789.") != "" {
		return now.Add(-age), nil
	}
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if clock, err := time.Parse(layout, text); err == nil {
			at := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if at.After(now) {
				at = at.AddDate(0, 0, -1)
			}
			return at, nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return at.In(now.Location()), nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read the time %.40q; give an age such as 30m or 2d, a time such as 14:05, a date such as 2026-03-01 or 2026-03-01T14:05, today or yesterday", text)
}
