package policy

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/packs"
)

// The ways in which the shell itself opens a file. A rule names one as its
// command, to grant a secret to the shell and not to every program.
const (
	byReading  = "<"
	byWriting  = ">"
	bySourcing = "source"
)

// Redirect judges a file that a line opens.
func (j *judge) Redirect(c *facts.Command, path string, op syntax.RedirOperator) {
	access, by := files.Access{Path: path, Op: files.Overwrite}, byWriting
	switch op {
	case syntax.RdrIn:
		access.Op, by = files.Read, byReading
	case syntax.AppOut, syntax.AppAll, syntax.RdrInOut:
		access.Op = files.Edit
	}
	j.redirect(c, access, by)
}

func (j *judge) redirect(c *facts.Command, access files.Access, by string) {
	accesses, path, granted := []files.Access{access}, packs.RealPath(c, access), j.grantedToShell(by)
	allowed := Finding{
		Verdict: Allow, Text: argv.Show(cmp.Or(c.Text, by+" "+argv.Join([]string{access.Path}))), Dir: argv.Show(c.Dir),
		Key: by + keySeparator + path,
	}
	finding := allowed
	for _, hit := range packs.JudgePaths(c, accesses) {
		if j.stands(hit, granted) && finding.Verdict != Deny {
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
		if finding.Always = (Rule{Action: Allow, Grant: finding.Needs}); len(finding.Needs.Read) > 0 {
			finding.Always.Command = []string{by}
		}
	}
	if finding.Verdict != Deny && fsys.WithinAny(path, slices.Concat(granted.Read, granted.Write, granted.Dirs)) {
		finding.Grant = j.inMode(granted)
	}
	if finding.Verdict != Allow || finding.Grant.Widens() {
		j.result.Commands = append(j.result.Commands, finding)
	}
	if j.warns {
		j.warnAbout(c, accesses)
	}
	packs.Record(c, accesses)
}

// grantedToShell returns the paths that rules let the shell open in one of its ways.
func (p *Policy) grantedToShell(by string) Grant {
	grant := p.common
	for _, pt := range p.patterns {
		if pt.rule.Action == Allow && (pt.program == by || pt.program == "." && by == bySourcing) {
			grant = grant.With(pt.rule.Grant)
		}
	}
	return Grant{Read: grant.Read, Write: grant.Write, Dirs: grant.Dirs}
}

// sources reports whether a command has the shell read a file. That file is
// judged as Open will judge it, so that one yes answers both.
func sources(l link) bool { return l.Builtin && argv.In(l.Program, "source .") && len(l.accesses) > 0 }
