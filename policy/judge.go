package policy

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/packs"
	"gsh/policy/internal/walk"
)

// judge collects the findings of one walk.
type judge struct {
	*Policy
	result Decision
	// warns is set when the command is really about to run.
	warns bool
}

// link is one command of a chain of wrappers.
type link struct {
	*facts.Command
	accesses []files.Access
	// matches are the configured rules that name it.
	matches []ruleMatch
}

func (j *judge) start(dir string, env []string, depth facts.Depth) walk.Start {
	return walk.Start{Place: &j.place, Earlier: &facts.History{}, Judge: j, Dir: dir, Env: env, Depth: depth}
}

func (j *judge) decision() Decision {
	decision := j.result
	decision.Finding = Finding{Verdict: Allow}
	for i, finding := range decision.Commands {
		if i == 0 || finding.Verdict < decision.Verdict {
			decision.Finding = finding
		}
	}
	return decision
}

// Command judges a simple command: its wrappers, then the program.
func (j *judge) Command(commands []*facts.Command) {
	chain := make([]link, len(commands))
	for i, c := range commands {
		chain[i] = link{c, files.Accesses(c), j.matching(c)}
	}
	for i, c := range commands {
		c.Reach = func() facts.Reach { return j.reach(chain[:i+1]) }
	}
	core := coreOf(chain)
	finding := about(chain[core].Command, Allow)
	finding.Grant = j.granted(chain, core)
	var needs Grant
	for i := range chain {
		for _, objection := range j.objections(chain, i, finding.Grant) {
			needs = needs.With(objection.Needs)
			if objection.Verdict < finding.Verdict {
				objection.Grant = finding.Grant
				finding = objection
			}
		}
	}
	if objection, ok := j.byMode(chain, core); ok && objection.Verdict < finding.Verdict {
		objection.Grant = finding.Grant
		finding = objection
	}
	if finding.Verdict != Deny {
		j.addNeeds(&finding, needs, chain, core)
	}
	if finding.Verdict == Allow && finding.Rule == "" {
		if by := strongest(chain[core].matches, Allow); by != nil {
			finding.Rule, finding.Reason = by.rule.name(), by.rule.Reason
		}
	}
	j.result.Commands = append(j.result.Commands, finding)
	for _, l := range chain {
		j.result.Timeout = max(j.result.Timeout, j.deadline(l.Command, l.matches))
		if j.warns && len(j.result.Commands) == 1 {
			j.warnAbout(l.Command, l.accesses)
		}
		packs.Record(l.Command, l.accesses)
	}
}

// coreOf returns the first link that does more than start the next.
func coreOf(chain []link) int {
	core := 0
	for core < len(chain)-1 && chain[core].Role == facts.Transparent {
		core++
	}
	return core
}

// keySeparator joins the words of a key.
const keySeparator = "\x1f"

// about returns a finding on a command.
func about(c *facts.Command, verdict Verdict) Finding {
	text := c.Text
	if text == "" {
		text = argv.Join(c.Args)
	}
	return Finding{
		Verdict: verdict, Text: argv.Show(text), Dir: argv.Show(c.Dir), Args: c.Args,
		Key: argv.Base(c.Args[0]) + keySeparator + strings.Join(c.Rest(), keySeparator),
	}
}

// objections returns what the rules hold against link i.
func (j *judge) objections(chain []link, i int, granted Grant) []Finding {
	l := chain[i]
	var found []Finding
	for _, action := range [...]Verdict{Deny, Ask} {
		by := strongest(l.matches, action)
		if by == nil || action == Ask && allowedAbove(chain, i, by.specificity+1, nil) {
			continue
		}
		finding := about(l.Command, action)
		finding.Rule, finding.Instead, finding.Always = by.rule.name(), by.rule.Instead, exactly(l.Command)
		finding.Reason = cmp.Or(by.rule.Reason, "a configured rule says so")
		found = append(found, finding)
	}
	if j.settings.NoBuiltins {
		return found
	}
	hits := packs.Judge(l.Command, l.accesses)
	if !j.place.Person {
		hits = append(hits, packs.JudgeOutput(l.Command, l.accesses, j.settings.MaxPrintSize, j.settings.RefuseBinary)...)
	}
	var asking Finding // made once, since a long list of paths has a hit for each
	for _, hit := range hits {
		if !j.stands(hit, granted) || !hit.Rule.Deny && allowedAbove(chain, i, hit.Specificity, &hit) {
			continue
		}
		if asking.Key == "" {
			asking = about(l.Command, Ask)
			asking.Always = exactly(l.Command)
		}
		finding := asking.by(hit)
		if isGuess(chain[:i]) { // it may not be that program, so a person decides
			finding.Verdict = Ask
		}
		found = append(found, finding)
	}
	return found
}

func isGuess(wrappers []link) bool {
	return slices.ContainsFunc(wrappers, func(l link) bool { return l.Guessed })
}

// stands reports whether a hit is neither switched off nor answered by a grant of its path.
func (p *Policy) stands(hit packs.Hit, granted Grant) bool {
	switch {
	case !p.enabled(hit.Rule.ID):
		return false
	case hit.Rule.Deny || len(hit.Read)+len(hit.Write) == 0:
		return true
	}
	granted = granted.With(p.common)
	if !fsys.WithinAny(hit.Path, granted.Write) && (len(hit.Write) > 0 || !fsys.WithinAny(hit.Path, granted.Read)) {
		return true
	}
	landmarks := sensitive.Landmarks{
		Home: p.place.Home, Workspace: p.place.Workspace, CommonDir: p.place.CommonDir, Roots: p.place.Roots, Temp: p.place.Temp,
	}
	return !hit.Rule.ByZone && !landmarks.Lifts(slices.Concat(granted.Read, granted.Write), hit.Path)
}

// by fills a finding in from a built-in rule.
func (f Finding) by(hit packs.Hit) Finding {
	f.Rule, f.Reason, f.Instead = hit.Rule.ID, cmp.Or(hit.Reason, hit.Rule.Reason), cmp.Or(hit.Instead, hit.Rule.Instead)
	if hit.Rule.Deny {
		f.Verdict, f.Always = Deny, Rule{}
	} else {
		f.Needs = Grant{Read: hit.Read, Write: hit.Write, NoSandbox: hit.Rule.NeedsHost}
	}
	return f
}

// Redirect judges a file that a line opens.
func (j *judge) Redirect(c *facts.Command, path string, op syntax.RedirOperator) {
	access := files.Access{Path: path, Op: files.Overwrite}
	switch op {
	case syntax.RdrIn:
		access.Op = files.Read
	case syntax.AppOut, syntax.AppAll, syntax.RdrInOut:
		access.Op = files.Edit
	}
	j.redirect(c, access)
}

func (j *judge) redirect(c *facts.Command, access files.Access) {
	accesses := []files.Access{access}
	path, operator := packs.RealPath(c, access), "<"
	if access.Op.Writes() {
		operator = ">"
	}
	allowed := Finding{
		Verdict: Allow, Text: argv.Show(cmp.Or(c.Text, operator+" "+argv.Join([]string{access.Path}))), Dir: argv.Show(c.Dir),
		Key: operator + keySeparator + path,
	}
	finding := allowed
	for _, hit := range packs.JudgePaths(c, accesses) {
		if j.stands(hit, Grant{}) && finding.Verdict != Deny {
			finding.Verdict = Ask
			finding = finding.by(hit)
		}
	}
	if access.Op.Writes() && !packs.IsHarmlessDevice(path) && !c.IsAgentNote(path) {
		if objection, ok := j.writeByMode(allowed, c, path); ok && objection.Verdict < finding.Verdict {
			finding = objection
		}
	}
	if finding.Verdict == Ask && finding.Needs.Widens() {
		finding.Always = Rule{Action: Allow, Grant: finding.Needs}
	}
	if finding.Verdict != Deny && (fsys.WithinAny(path, j.common.Read) || fsys.WithinAny(path, j.common.Write)) {
		finding.Grant = j.inMode(Grant{Read: j.common.Read, Write: j.common.Write})
	}
	if finding.Verdict != Allow || finding.Grant.Widens() {
		j.result.Commands = append(j.result.Commands, finding)
	}
	if j.warns {
		j.warnAbout(c, accesses)
	}
	packs.Record(c, accesses)
}
