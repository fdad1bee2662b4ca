// Package explain words a decision for someone who asked what would happen.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"gsh/internal/steering"
	"gsh/internal/sys/safetext"
	"gsh/policy"
)

// Need is one grant that a command lacks.
type Need struct {
	// Kind is network, dir, read, write, env or sandbox, as in a rule's keys.
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// maxNeeds is the most that are listed. A command on a long list of paths has one for each.
const maxNeeds = 40

// Needs lists the grants that the findings lack, and counts those that it leaves out.
func Needs(findings ...policy.Finding) (needs []Need, leftOut int) {
	needs, seen := []Need{}, map[Need]bool{}
	add := func(kind string, values ...string) {
		for _, value := range values {
			if n := (Need{kind, value}); !seen[n] {
				seen[n] = true
				needs = append(needs, n)
			}
		}
	}
	for _, f := range findings {
		add("network", f.Needs.Network...)
		add("dir", f.Needs.Dirs...)
		add("read", f.Needs.Read...)
		add("write", f.Needs.Write...)
		add("env", f.Needs.Env...)
		add("login", f.Needs.Logins...)
		if f.Needs.NoSandbox {
			add("sandbox", "false")
		}
	}
	listed := min(len(needs), maxNeeds)
	return needs[:listed], len(needs) - listed
}

// Text is safe to print on a terminal.
func Text(decision policy.Decision) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	if decision.Verdict == policy.Allow {
		line("allow")
	}
	for _, f := range slices.SortedStableFunc(slices.Values(decision.Commands), func(a, b policy.Finding) int { return int(a.Verdict - b.Verdict) }) {
		if f.Verdict != policy.Allow {
			text.WriteString(steering.Note{Headline: f.Verdict.String(), Subject: f.Text, Why: f.Reason, Rule: f.Rule, Instead: f.Instead}.Lines())
		}
	}
	needs, leftOut := Needs(decision.Commands...)
	for _, n := range needs {
		line("  needs:   %s %s", n.Kind, n.Value)
	}
	if leftOut > 0 {
		line("  needs:   and %d more", leftOut)
	}
	return text.String()
}
