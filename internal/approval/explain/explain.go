// Package explain words a decision for someone who asked what would happen.
package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/decide"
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

// Gifts lists all that a grant gives.
func Gifts(grant policy.Grant) []Need {
	gifts := []Need{}
	add := func(kind string, values ...string) {
		for _, value := range values {
			gifts = append(gifts, Need{kind, value})
		}
	}
	add("network", grant.Network...)
	add("dir", grant.Dirs...)
	add("read", grant.Read...)
	add("write", grant.Write...)
	add("env", grant.Env...)
	add("login", grant.Logins...)
	if grant.NoSandbox {
		add("sandbox", "false")
	}
	return gifts
}

// Needs lists the grants that the findings lack, and counts those that it leaves out.
func Needs(findings ...policy.Finding) (needs []Need, leftOut int) {
	needs, seen := []Need{}, map[Need]bool{}
	for _, f := range findings {
		for _, need := range Gifts(f.Needs) {
			if !seen[need] {
				seen[need], needs = true, append(needs, need)
			}
		}
	}
	listed := min(len(needs), maxNeeds)
	return needs[:listed], len(needs) - listed
}

// IsBlocked reports whether a command would start, and then find that the sandbox keeps something from it.
func IsBlocked(f policy.Finding) bool { return f.Verdict == policy.Allow && f.Needs.Widens() }

// AllowLine returns the command that opens things of one kind.
func AllowLine(kind decide.Kind, values ...string) string {
	line := "gsh allow " + string(kind)
	for _, value := range values {
		line += " " + agent.Quote(value)
	}
	return line
}

// allowLineFor returns the line that meets the needs of a blocked command.
func allowLineFor(f policy.Finding) string {
	if len(f.Args) == 0 {
		return ""
	}
	program := filepath.Base(f.Args[0])
	switch {
	case !f.Needs.Local().Widens():
		return AllowLine(decide.Host, f.Needs.Network...)
	case slices.Contains(policy.Tools(), strings.TrimPrefix(f.Rule, "grant-")):
		return AllowLine(decide.Tool, strings.TrimPrefix(f.Rule, "grant-"))
	case slices.Contains(policy.Tools(), program) && f.Always.Action == policy.Allow:
		return AllowLine(decide.Tool, program)
	case (policy.Grant{Read: f.Needs.Read}).Includes(f.Needs):
		return AllowLine(decide.Read, f.Needs.Read...)
	}
	return ""
}

// Text is safe to print on a terminal.
func Text(decision policy.Decision) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	if decision.Verdict == policy.Allow && !slices.ContainsFunc(decision.Commands, IsBlocked) {
		line("allow")
	}
	for _, f := range slices.SortedStableFunc(slices.Values(decision.Commands), func(a, b policy.Finding) int { return int(a.Verdict - b.Verdict) }) {
		if f.Verdict != policy.Allow {
			text.WriteString(steering.Note{Headline: f.Verdict.String(), Subject: f.Text, Why: f.Reason, Rule: f.Rule, Instead: f.Instead}.Lines())
		} else if IsBlocked(f) {
			note := steering.Note{Headline: "allow, but blocked", Subject: f.Text, Why: "no rule objects, but the sandbox keeps what it needs from it", Rule: f.Rule}
			if allow := allowLineFor(f); allow != "" {
				note.Closing = []string{"to open: " + allow}
			}
			text.WriteString(note.Lines())
		}
	}
	needs, leftOut := Needs(decision.Commands...)
	for _, n := range needs {
		if n.Kind == "sandbox" {
			n = Need{"to run", "outside the sandbox"}
		}
		line("  needs:   %s %s", n.Kind, n.Value)
	}
	if leftOut > 0 {
		line("  needs:   and %d more", leftOut)
	}
	return text.String()
}
