// Package selftest launches a process in the sandbox and sees what it can do.
//
// It aims only at files and servers that it has made, or opens a file without
// reading or changing it.
package selftest

import (
	"slices"
	"strings"
)

// Outcome is the result of one check.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "ok"
	// Weaker means that the backend is known not to enforce this.
	Weaker Outcome = "weaker"
	// Off means that the configuration switches this off.
	Off    Outcome = "off"
	Failed Outcome = "FAILED"
)

// Check is one thing that should hold inside the sandbox.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

// Result is what a launch has shown.
type Result struct {
	Backend string
	// Gaps says what the backend does not enforce here.
	Gaps []string
	// LayeredCaches are the caches that work in their usual place.
	LayeredCaches []string
	// NoGate says why the gate does not work; it is empty when it does.
	NoGate string
	Checks []Check
}

// IsWeakened reports whether there is any gap beyond the two that the strongest backend always has.
func (r Result) IsWeakened() bool {
	return slices.ContainsFunc(r.Gaps, func(gap string) bool {
		return !strings.Contains(gap, "is hidden again within a moment") && !strings.Contains(gap, "guarded only against accidents, by the gate")
	})
}

// OK reports whether no check failed.
func (r Result) OK() bool {
	return !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Outcome == Failed })
}
