// Package packs holds the built-in rules, one family to a file. A rule is static
// data. It reads the disk or asks git only once a command has its program and words.
package packs

import (
	"slices"
	"strconv"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

// Pack is a family of rules.
type Pack struct {
	Name  string
	Rules []*Rule
}

// All lists the packs. Of equally strict hits, the earliest is reported.
var All = []Pack{
	{"Privilege", privilegeRules},
	{"Devices", deviceRules},
	{"Filesystem", filesystemRules},
	{"Git", gitRules},
	{"Secrets", secretRules},
	{"Download and run", downloadRules},
	{"Processes", processRules},
	{"Start-up files and hooks", startupRules},
	{"Containers", containerRules},
	{"Kubernetes and Helm", kubernetesRules},
	{"Infrastructure as code", infrastructureRules},
	{"Clouds and hosting", cloudRules},
	{"Databases", databaseRules},
	{"Publishing and deploying", publishRules},
	{"gsh itself", selfRules},
	{"Output", outputRules},
	{"Unknown programs", unknownRules},
}

// Rule is a built-in rule. It asks unless Deny is set.
type Rule struct {
	ID   string
	Deny bool
	// Instead quotes each command that it suggests in backticks.
	Reason, Instead string
	// Covers says in words what Forms cannot.
	Covers string
	Forms  []Form
	// Match and NoMatch are examples, in a repository with uncommitted work.
	Match, NoMatch []string
	// Depth is the deepest at which the rule applies, and Hosts where.
	Depth depthLimit
	Hosts hostLimit
	// NeedsHost is set when the command cannot work inside the sandbox.
	NeedsHost bool
	// NeedsReach is set when the rule holds only for a program that could reach a service.
	NeedsReach bool
	// ByZone is set when only the place of a file is at fault, not its kind.
	ByZone bool
}

type depthLimit int

const (
	anyDepth   depthLimit = iota
	notInTools            // tools may do it for their own purposes
	onlyTyped
)

type hostLimit int

const (
	anyHost hostLimit = iota
	notInContainers
	onlyLocal
)

// Form is one way to trip a rule. Flags and Unless are as in a user's rule.
type Form struct {
	Program string
	// Words is the subcommand, as argv.Subcommand reads it.
	Words, Flags, Unless string
	// When adds a condition. Loses does too, and says what would be lost.
	When  func(match) bool
	Loses func(match) (reason string)
	// Instead, if set, replaces the rule's.
	Instead string
	// Writes returns the protected file that a yes has to open.
	Writes func(match) (path string)
}

// match is a command that has a form's program and subcommand.
type match struct {
	*facts.Command
	// rest follows the subcommand.
	rest []string
}

// Hit is a rule that a command tripped.
type Hit struct {
	Rule *Rule
	// Reason and Instead replace the rule's when they are set.
	Reason, Instead string
	// Specificity is what a user's rule must reach to allow the command: two for
	// each word, and one for flags.
	Specificity int
	// Path is the real path at fault, if any. Granting Read, Write and Dirs lets the command work.
	Path              string
	Read, Write, Dirs []string
}

// Judge returns the rules that a command trips.
func Judge(c *facts.Command, accesses []files.Access) []Hit {
	if local := inMountedRepository(c); local != nil {
		return Judge(local, nil)
	}
	var hits []Hit
	for _, form := range formsOf(c.Program) {
		if rule := form.rule; rule.applies(c) && (len(hits) == 0 || hits[len(hits)-1].Rule != rule) {
			if hit, ok := form.judge(rule, c); ok {
				hits = append(hits, hit)
			}
		}
	}
	if len(hits) == 0 { // a rule that names the command says it better
		if hit := judgeService(c); hit.Rule != nil && hit.Rule.applies(c) {
			hits = append(hits, hit)
		}
	}
	if hit := stagesSecret(c); hit.Rule != nil {
		hits = append(hits, hit)
	}
	for _, check := range [...]func(*facts.Command) *Rule{runsDownload, multiplies, altersDisk} {
		if rule := check(c); rule != nil && rule.applies(c) {
			hits = append(hits, Hit{Rule: rule, Specificity: 2*len(c.Args) - 1})
		}
	}
	return append(JudgePaths(c, append(gitFolders(c), accesses...)), hits...)
}

// Trips reports whether a command trips one rule.
func Trips(c *facts.Command, rule *Rule) bool {
	return slices.ContainsFunc(Judge(c, files.Accesses(c)), func(hit Hit) bool { return hit.Rule == rule })
}

// Names reports whether any rule names a program.
func Names(program string) bool {
	return len(formsOf(program)) > 0 || program == "rm" || argv.In(program, clients)
}

// MayTrip reports whether Judge could find anything, without asking git or
// searching the disk.
func MayTrip(c *facts.Command) bool {
	for _, form := range formsOf(c.Program) {
		if form.mayMatch(c) {
			return true
		}
	}
	if addsFiles(c) || altersDisk(c) != nil || judgeService(c).Rule != nil {
		return true
	}
	if argv.In(c.Program, "find fd") {
		return files.ParseSearch(c).Deletes
	}
	accesses := files.Accesses(c)
	return slices.ContainsFunc(accesses, func(a files.Access) bool { return a.Op == files.RemoveTree }) || len(JudgePaths(c, accesses)) > 0
}

func (r *Rule) applies(c *facts.Command) bool {
	return (r.Depth != notInTools || c.Depth != facts.InTool) && (r.Depth != onlyTyped || c.Depth == facts.Typed) &&
		(r.Hosts != notInContainers || c.Host != facts.Container) && (r.Hosts != onlyLocal || c.Host == facts.Local)
}

// harmlessFlags make any program explain itself instead of acting.
const harmlessFlags = "--help -help --dry-run --dryrun -dry-run --what-if"

func (f *Form) judge(rule *Rule, c *facts.Command) (Hit, bool) {
	m, ok := f.match(c)
	if !ok || c.Role != facts.Runner && (argv.HasFlag(c.Rest(), harmlessFlags) || (argv.At(m.rest, len(m.rest)-1) == "help" || slices.Equal(m.rest, []string{"-h"})) && f.Words != "") {
		return Hit{}, false
	}
	hit := Hit{Rule: rule, Instead: f.Instead, Specificity: 2 + 2*len(strings.Fields(f.Words))}
	if f.Flags != "" || f.When != nil || f.Loses != nil {
		hit.Specificity++
	}
	if f.Writes != nil {
		hit.Path = f.Writes(m)
		hit.Write = []string{hit.Path}
	}
	if f.Loses != nil {
		hit.Reason = f.Loses(m)
		return hit, hit.Reason != ""
	}
	return hit, true
}

func (f *Form) match(c *facts.Command) (match, bool) {
	args := CommandWords(c)
	rest, ok := argv.Subcommand(args, f.Words)
	m := match{c, rest}
	return m, ok && (f.Flags == "" || c.HasFlag(args, f.Flags)) && (f.Unless == "" || !argv.HasFlag(args, f.Unless)) &&
		(f.When == nil || f.When(m))
}

// mayMatch tests only a form's program and words, which costs no I/O.
func (f *Form) mayMatch(c *facts.Command) bool {
	if f.Program != c.Program {
		return false
	}
	_, ok := argv.Subcommand(CommandWords(c), f.Words)
	return ok
}

// anyForm reports whether a command has one of forms.
func anyForm(forms []Form, c *facts.Command) bool {
	for i := range forms {
		if forms[i].Program == c.Program {
			if _, ok := forms[i].match(c); ok {
				return true
			}
		}
	}
	return false
}

// CommandWords returns a command's arguments in one spelling: with aliases spelled
// out, and global options dropped or written as --long=value.
func CommandWords(c *facts.Command) []string {
	if c.Program == "git" {
		return gitWords(c)
	}
	words, described := argv.FoldFlags(c.Program, c.Rest())
	if described {
		words = argv.Unalias(c.Program, words)
	}
	return words
}

// sentence lists a few names, as in "a, b and 3 more".
func sentence(names []string) string {
	const most = 4
	switch {
	case len(names) > most:
		return strings.Join(names[:most-1], ", ") + " and " + strconv.Itoa(len(names)-most+1) + " more"
	case len(names) > 1:
		return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	}
	return argv.At(names, 0)
}
