package policy

import (
	"slices"
	"time"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/packs"
	"gsh/policy/internal/walk"
	"gsh/policy/internal/wrap"
)

// Process is a program that some descendant of the shell is about to start.
type Process struct {
	Args, Env []string
	Path, Dir string
}

// words returns the arguments, under the file's name if the first is a false one.
func (p Process) words() []string {
	if len(p.Args) > 0 && (p.Path == "" || argv.Base(p.Path) == argv.Base(p.Args[0]) || !packs.Names(argv.Program(p.Path))) {
		return p.Args
	}
	return append([]string{p.Path}, argv.From(p.Args, 1)...)
}

// wordsByFile is words for the shell, which finds a file by its name unless
// hash -p has told it otherwise.
func (p Process) wordsByFile() []string {
	if p.Path == "" || argv.Base(p.Path) == argv.Base(p.Args[0]) {
		return p.Args
	}
	return append([]string{p.Path}, p.Args[1:]...)
}

// Screen reports whether a process may start whoever starts it, and the time
// that it needs. It runs no git and searches no folder. What does not pass
// goes to Process.
func (p *Policy) Screen(process Process) (passes bool, timeout time.Duration) {
	c := p.commandOf(process)
	matches := p.matching(c)
	if _, wraps := wrap.Unwrap(c); wraps || slices.ContainsFunc(matches, func(m ruleMatch) bool { return m.rule.Action != Allow }) {
		return false, 0
	}
	return (p.settings.NoBuiltins || !packs.MayTrip(c)) && !packs.MayNeedReadyGrant(c), p.deadline(c, matches)
}

func (p *Policy) commandOf(process Process) *facts.Command {
	args := process.words()
	return &facts.Command{
		Place: &p.place, Args: args, Program: argv.Program(args[0]), Path: process.Path, Dir: process.Dir, Depth: facts.Scripted,
		Earlier: &facts.History{}, Getenv: func(string) string { return "" },
		Reach: func() facts.Reach { return facts.Granted }, // the worst case: Process works it out
	}
}

// Unserved returns the ready-made grant that a script's process starts without.
// A rule for the program is no help there, since a running sandbox cannot be
// widened. A lack of hosts alone is left to the proxy to report.
func (p *Policy) Unserved(process Process, ancestors [][]string) (finding Finding, lacks bool) {
	c := p.commandOf(process)
	if !packs.MayNeedReadyGrant(c) || packs.DepthUnder(ancestors) == facts.InTool {
		return finding, false
	}
	ready := packs.ReadyGrantFor(c)
	if ready == nil {
		return finding, false
	}
	finding = about(c, Allow)
	finding.Rule, finding.Needs = ready.ID, p.needs(p.givenBy(ready, c), Grant{})
	return finding, finding.Needs.Local().Widens()
}

// Process judges a process by the arguments of its ancestors, outermost first.
// It leaves the commands in a local script to be judged as they start.
func (p *Policy) Process(process Process, ancestors [][]string) Decision {
	j := judge{Policy: p}
	start := j.start(process.Dir, process.Env, packs.DepthUnder(ancestors))
	walk.Command(start, walk.Expanded{Args: process.words(), Path: process.Path})
	return j.decision()
}
