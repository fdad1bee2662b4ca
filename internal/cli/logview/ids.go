package logview

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"gsh/audit"
)

// AmbiguousError is returned for a prefix of several ids.
type AmbiguousError struct {
	Prefix string
	IDs    []string
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%d IDs start with %.40q; give more of it", len(e.IDs), e.Prefix)
}

// Unique returns the one id that prefix starts, or "" if there is none. A whole id always counts.
func Unique(prefix string, sources ...iter.Seq[string]) (string, error) {
	var matches []string
	for _, ids := range sources {
		for id := range ids {
			if id == prefix {
				return id, nil
			} else if strings.HasPrefix(id, prefix) && !slices.Contains(matches, id) {
				matches = append(matches, id)
			}
		}
	}
	if len(matches) > 1 {
		return "", &AmbiguousError{prefix, matches}
	}
	return strings.Join(matches, ""), nil
}

// Records yields the records of the log in dir that hold text, newest first.
// Those that cannot be read are for `gsh log` to report.
func Records(dir, text string) iter.Seq[audit.Record] {
	return func(yield func(audit.Record) bool) {
		for entry, err := range audit.Backward(dir, text) {
			if err == nil && !yield(entry.Record) {
				return
			}
		}
	}
}

// Sessions yields, with repeats, the ids in a log that prefix may start.
func Sessions(dir, prefix string) iter.Seq[string] {
	return field(dir, prefix, func(r audit.Record) string { return r.Session })
}

// Calls is Sessions for the ids of calls.
func Calls(dir, prefix string) iter.Seq[string] {
	return field(dir, prefix, func(r audit.Record) string { return r.Call })
}

func field(dir, prefix string, of func(audit.Record) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for r := range Records(dir, prefix) {
			if !yield(of(r)) {
				return
			}
		}
	}
}

// ErrEmpty is returned when a workspace has had no session.
var ErrEmpty = errors.New("no session has run in this workspace yet")

// LatestSession returns the session that was last at work.
func LatestSession(dir string) (string, error) {
	for r := range Records(dir, "") {
		// A person who looks things over at gsh's own prompt has not begun a session to review.
		isReview := r.Agent == "" && strings.HasPrefix(strings.TrimSpace(r.Command), "gsh ")
		if r.Session != "" && (r.Event == audit.Prompt || r.Event == audit.Tool || r.Event == audit.Start && !isReview) {
			return r.Session, nil
		}
	}
	return "", ErrEmpty
}
