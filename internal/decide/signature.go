package decide

import (
	"slices"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/policy"
)

// Signature is git asking for one, by the user's key, on a commit or a tag.
type Signature struct{}

func (Signature) judge(d *Decider, call Call) Ruling {
	given := func(f policy.Finding) bool { return slices.Contains(f.Needs.Logins, sensitive.Signing) }
	if d.Rules.GivesLogin(sensitive.Signing) || slices.ContainsFunc(call.Approvals.Given(), given) {
		return ruleOn()
	}
	question, _ := d.Rules.ForTool(sensitive.Signing)
	question.Verdict, question.Text, question.Dir = policy.Ask, "signing commits and tags", d.Workspace.Root
	question.Instead = "leave the commit to the user; do not switch signing off unless they say so"
	if d.Preview {
		question.Verdict = policy.Deny
	}
	return ruleOn(question)
}

// foreseeSignature asks before a line runs, since a rebase that cannot sign stops half way.
func (d *Decider) foreseeSignature(ruling *Ruling, call Call) {
	signs := func(f policy.Finding) bool {
		if len(f.Args) == 0 || !git.IsProgram(f.Args[0]) || slices.Contains(f.Grant.Logins, sensitive.Signing) || f.Grant.NoSandbox {
			return false
		}
		line := git.ReadCommandLine(f.Args[1:])
		return line.MakesObjects() && line.Signs(d.Signing())
	}
	if d.Signing != nil && d.Place.Sandboxed && !d.Preview && call.Author == Caller && slices.ContainsFunc(ruling.Commands, signs) {
		for _, finding := range (Signature{}).judge(d, call).Commands {
			ruling.add(finding)
		}
	}
}
