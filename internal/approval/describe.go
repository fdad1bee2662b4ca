package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/policy"
)

// DescribeGrant says in words what a grant gives, or "" for nothing.
func DescribeGrant(grant policy.Grant) string {
	var gifts []string
	add := func(what string, list []string) {
		if len(list) > 0 {
			gifts = append(gifts, what+" "+strings.Join(list, ", "))
		}
	}
	if grant.NoSandbox {
		gifts = append(gifts, "run OUTSIDE the sandbox")
	}
	add("write in the folder", grant.Dirs)
	add("write", grant.Write)
	add("read", grant.Read)
	add("connect to", grant.Network)
	add("see the variables", grant.Env)
	add("use (not read) your logins for", grant.Logins)
	if grant.Timeout > 0 {
		gifts = append(gifts, "take up to "+grant.Timeout.String())
	}
	return strings.Join(gifts, "; ")
}

func describeRule(rule policy.Rule) string {
	text := "every command"
	switch strings.Join(rule.Command, " ") {
	case "":
	case "<", ">":
		text = "the shell's `" + rule.Command[0] + "`, and an agent's file tools,"
	default:
		text = "any `" + strings.Join(rule.Command, " ...` or `") + " ...`"
	}
	if len(rule.Flags) > 0 {
		text += " with " + strings.Join(rule.Flags, " or ")
	}
	if len(rule.Unless) > 0 {
		text += " without " + strings.Join(rule.Unless, " or ")
	}
	return permit(text, rule.Grant)
}

func permit(who string, grant policy.Grant) string {
	if gifts := DescribeGrant(grant); gifts != "" {
		return who + " may " + gifts
	}
	return who + " may run"
}

// Gives says what a yes of the given scope permits, one thing to a line.
func (e *Entry) Gives(scope Scope) []string {
	if len(e.Writes) > 0 {
		return []string{writesGive}
	}
	var lines []string
	for _, part := range e.Parts {
		line := permit("`"+safetext.Shorten(part.Text, 200)+"` in "+part.Dir, part.Needs)
		switch brief := scope == Once || part.Repeat; {
		case brief && part.Opens:
			line = permit("this line", part.Needs)
		case !brief && part.Always != nil:
			line = describeRule(*part.Always)
		}
		if part.Repeat && scope != Once {
			line += ", once more"
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Reach says where and for how long a yes of the given scope holds.
func (e *Entry) Reach(scope Scope) string {
	switch scope {
	case Once:
		return fmt.Sprintf("one time, within %.0f minutes", onceLife.Minutes())
	case Session:
		return fmt.Sprintf("in this session and workspace, for up to %.0f hours", sessionLife.Hours())
	case Project:
		return "in this project and its worktrees"
	}
	return "in every workspace, by a rule added to " + e.ConfigFile
}

// Warnings says what a yes would give beyond the obvious.
func (e *Entry) Warnings() (warnings []string) {
	if slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Editable && p.Needs.Widens() && !p.Opens }) {
		warnings = append(warnings, "the agent can edit this program or the code that it runs, so whatever it puts there gets the same access")
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if slices.ContainsFunc(e.Parts, func(p Part) bool { return fsys.WithinAny(dir, p.Needs.Dirs) }) {
			return append(warnings, dir+" is on your PATH, so you would run what is put there, outside the sandbox")
		}
	}
	return warnings
}
