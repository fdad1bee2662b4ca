package policy

import (
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/packs"
)

// pattern is one alternative of a configured rule's Command.
type pattern struct {
	rule *Rule
	// words is the subcommand, and unaliased the same with its aliases spelled out.
	program, words, unaliased string
	// Each flag of required has to be there.
	required []string
	length   int
}

// ruleMatch is a pattern that fits a command.
type ruleMatch struct {
	*pattern
	// specificity is two for each word, and one for Flags.
	specificity int
}

func patternsOf(rule *Rule) []pattern {
	commands := rule.Command
	if len(commands) == 0 && rule.Action != Allow {
		commands = []string{"*"}
	}
	var patterns []pattern
	for _, command := range commands {
		fields := strings.Fields(command)
		if len(fields) == 0 {
			continue
		}
		pt := pattern{rule: rule, program: fields[0], length: len(fields)}
		var words []string
		args, _ := argv.FoldFlags(argv.Program(pt.program), fields[1:])
		for _, field := range args {
			if argv.IsFlag(field) {
				pt.required = append(pt.required, field)
			} else {
				words = append(words, field)
			}
		}
		pt.unaliased = strings.Join(argv.Unalias(argv.Program(pt.program), words), " ")
		if pt.words = strings.Join(words, " "); pt.program == "*" {
			pt.length--
		}
		patterns = append(patterns, pt)
	}
	return patterns
}

// names reports whether the pattern is for a program, or for a numbered version of it.
func (pt *pattern) names(word string) bool {
	want, name := argv.Base(pt.program), argv.Base(word)
	return argv.Wildcard(want, name) || want == strings.TrimRight(name, "0123456789.")
}

func (pt *pattern) byPath() bool { return strings.Contains(pt.program, "/") }

func (pt *pattern) fits(c *facts.Command) bool {
	if !pt.names(c.Args[0]) {
		return false
	}
	if pt.byPath() {
		path := c.LookPath(c.Args[0])
		want := fsys.ExpandHome(pt.program, c.Home)
		if !argv.Wildcard(facts.Abs(c.Workspace, want), path) && (pt.rule.Action == Allow || pt.program != c.Args[0]) {
			return false
		}
	}
	if !pt.fitsWords(c) {
		return false
	}
	has := func(flag string) bool { return hasFlag(c, flag) }
	return !slices.ContainsFunc(pt.required, func(flag string) bool { return !has(flag) }) &&
		(len(pt.rule.Flags) == 0 || slices.ContainsFunc(pt.rule.Flags, has)) && !slices.ContainsFunc(pt.rule.Unless, has)
}

// fitsWords reports whether a command has the pattern's subcommand. Of a list
// such as "pods,secrets", a rule that allows has to fit every part, and any other rule one.
func (pt *pattern) fitsWords(c *facts.Command) bool {
	if pt.words == "" {
		return true
	}
	folded, _ := argv.FoldFlags(c.Program, c.Rest())
	if _, ok := argv.Subcommand(folded, pt.words); ok && c.Program != "git" || startsWith(folded, pt.words) {
		return true
	}
	commands := argv.Singly(c.Program, packs.CommandWords(c))
	fitting := 0
	for _, words := range commands {
		if _, ok := argv.Subcommand(words, pt.unaliased); ok {
			fitting++
		}
	}
	return fitting == len(commands) || fitting > 0 && pt.rule.Action != Allow
}

// startsWith reports whether words are the first of args that are not flags.
func startsWith(args []string, words string) bool {
	want := strings.Fields(words)
	for _, arg := range args {
		if len(want) == 0 || !argv.IsFlag(arg) && arg != want[0] {
			break
		} else if !argv.IsFlag(arg) {
			want = want[1:]
		}
	}
	return len(want) == 0
}

// hasFlag reports whether a command has a rule's flag, in any spelling. A cluster's
// context counts however it is chosen.
func hasFlag(c *facts.Command, flag string) bool {
	args, _ := argv.FoldFlags(c.Program, c.Rest())
	long, _ := argv.FoldFlags(c.Program, []string{flag})
	name, value, _ := strings.Cut(long[0], "=")
	if isContext := c.Program+name == "kubectl--context" || c.Program+name == "helm--kube-context"; isContext && value != "" {
		return argv.Wildcard(value, packs.KubeContext(c))
	}
	return spelledIn(c.Rest(), flag) || spelledIn(args, long[0]) || c.HasFlag(nil, flag)
}

// spelledIn also finds --env=prod in --env prod, and -rf in -fr and in -r -f.
func spelledIn(args []string, flag string) bool {
	if slices.Contains(args, flag) || argv.HasFlag(args, flag) {
		return true
	}
	if name, value, valued := strings.Cut(flag, "="); valued {
		return slices.ContainsFunc(argv.Parse(args, name).Values(name), func(given string) bool {
			return argv.Wildcard(value, strings.TrimPrefix(given, "="))
		})
	}
	if len(flag) < 3 || len(flag) > 4 || flag[0] != '-' || flag[1] == '-' {
		return false
	}
	return !strings.ContainsFunc(flag[1:], func(letter rune) bool { return !argv.HasFlag(args, "-"+string(letter)) })
}

func (p *Policy) matching(c *facts.Command) []ruleMatch {
	var matches []ruleMatch
	for i := range p.patterns {
		if pt := &p.patterns[i]; pt.fits(c) {
			matches = append(matches, ruleMatch{pt, 2*pt.length + min(len(pt.rule.Flags), 1)})
		}
	}
	return matches
}

// strongest returns the most specific match with an action, or nil.
func strongest(matches []ruleMatch, action Verdict) *ruleMatch {
	var best *ruleMatch
	for i := range matches {
		if m := &matches[i]; m.rule.Action == action && (best == nil || m.specificity > best.specificity) {
			best = m
		}
	}
	return best
}

// allowedAbove reports whether an allow rule is at least so specific about link
// i. A rule for a wrapper counts by the words that reach into the link.
func allowedAbove(chain []link, i, specificity int, hit *packs.Hit) bool {
	for _, outer := range chain[:i+1] {
		for _, m := range outer.matches {
			reach := m.specificity - 2*(len(outer.Args)-len(chain[i].Args))
			if hit != nil && m.length == len(outer.Args) && len(m.rule.Command) == 1 && !strings.Contains(m.rule.Command[0], "*") {
				reach = specificity // it spells the whole command, so it cannot be more specific
			}
			if m.rule.Action == Allow && reach >= specificity && (hit == nil || m.spells(chain[i].Command, *hit)) {
				return true
			}
		}
	}
	return false
}

// spells reports whether a rule names the flag that makes a command dangerous, so
// that allowing `git push origin main` does not allow it with --force.
func (pt *pattern) spells(c *facts.Command, hit packs.Hit) bool {
	named := slices.Concat(pt.required, pt.rule.Flags)
	args, _ := argv.FoldFlags(c.Program, c.Rest())
	named, _ = argv.FoldFlags(c.Program, named)
	reduced := *c
	reduced.Args = c.Args[:1:1]
	for i, arg := range args {
		withValue := args[i : i+1]
		if next := argv.At(args, i+1); next != "" && !argv.IsFlag(next) {
			withValue = args[i : i+2]
		}
		if !argv.IsFlag(arg) || slices.ContainsFunc(named, func(flag string) bool { return spelledIn(withValue, flag) }) {
			reduced.Args = append(reduced.Args, arg)
		}
	}
	return len(reduced.Args) == len(args)+1 || hit.Path != "" || packs.Trips(&reduced, hit.Rule)
}

// exactly returns the rule that allows a command as it stands, if a rule can say that.
func exactly(c *facts.Command) Rule {
	for _, word := range c.Args {
		if word == "" || !argv.Known(word) || strings.ContainsAny(word, " \t\r\n*|") {
			return Rule{}
		}
	}
	words := slices.Clone(c.Args)
	if strings.Contains(words[0], "/") {
		words[0] = facts.Abs(c.Dir, words[0])
	}
	return Rule{Action: Allow, Command: []string{strings.Join(words, " ")}}
}

// name returns what findings call the rule.
func (r *Rule) name() string {
	if r.ID != "" {
		return r.ID
	}
	return strings.Join(r.Command, ", ")
}
