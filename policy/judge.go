package policy

import (
	"cmp"
	"slices"
	"strings"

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
	if l := &chain[core]; sources(*l) {
		defer j.redirect(l.Command, l.accesses[0], bySourcing)
		l.accesses = nil
	}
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
		Verdict: verdict, Text: argv.Show(text), Dir: argv.Show(c.Dir), Args: c.Args, program: c.Path,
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
		if 2*len(l.Args) <= by.specificity { // no rule for these words could be more specific
			finding.Always = Rule{}
		}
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
	case hit.Rule.Deny || len(hit.Read)+len(hit.Write)+len(hit.Dirs) == 0:
		return true
	}
	granted = granted.With(p.common)
	if hit.Rule.ByZone && fsys.WithinAny(hit.Path, granted.Dirs) && len(hit.Dirs) > 0 {
		return false
	}
	if !fsys.WithinAny(hit.Path, granted.Write) && (len(hit.Write)+len(hit.Dirs) > 0 || !fsys.WithinAny(hit.Path, granted.Read)) {
		return true
	}
	return !hit.Rule.ByZone && !p.place.Landmarks().Lifts(slices.Concat(granted.Read, granted.Write), hit.Path)
}

// by fills a finding in from a built-in rule.
func (f Finding) by(hit packs.Hit) Finding {
	f.Rule, f.Reason, f.Instead = hit.Rule.ID, cmp.Or(hit.Reason, hit.Rule.Reason), cmp.Or(hit.Instead, hit.Rule.Instead)
	if hit.Rule.Deny {
		f.Verdict, f.Always = Deny, Rule{}
	} else {
		f.Needs = Grant{Read: hit.Read, Write: hit.Write, Dirs: hit.Dirs, NoSandbox: hit.Rule.NeedsHost}
	}
	return f
}
