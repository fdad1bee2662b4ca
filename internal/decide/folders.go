package decide

import (
	"slices"
	"strings"

	"gsh/policy"
)

// lineKey marks the approval that holds for all of a call's commands.
const lineKey = "line"

// ForLine returns the approval that gives a grant to every command of one call.
func ForLine(grant policy.Grant) policy.Finding {
	return policy.Finding{Verdict: policy.Allow, Key: lineKey, Needs: grant}
}

// with returns the decider for commands that have a grant.
func (d *Decider) with(grant policy.Grant) *Decider {
	if !grant.Widens() {
		return d
	}
	wider := &Decider{d.Setting, d.Rules.With(grant)}
	wider.Grant = d.Grant.With(grant)
	return wider
}

// inCall adds what the person has opened to the whole of a call.
func (d *Decider) inCall(call Call) *Decider {
	var opened policy.Grant
	for _, given := range call.Approvals.Given() {
		if given.Key == lineKey && d.LockOn(given) == "" {
			opened = opened.With(given.Needs)
		}
	}
	return d.with(opened)
}

// judgeWithFolders makes each folder that an action lacks a question of its own,
// and judges the action as it would be with them. So one request holds all that
// is wrong with it, and a yes to a folder is a yes to nothing else.
func (d *Decider) judgeWithFolders(action Action, call Call) (ruling Ruling, folders []policy.Finding) {
	if ruling = action.judge(d, call); ruling.Verdict != policy.Ask {
		return ruling, nil
	}
	var opened policy.Grant
	for _, finding := range ruling.Commands {
		if needs := (policy.Grant{Dirs: finding.Needs.Dirs}); needs.Widens() && finding.Verdict == policy.Ask {
			finding.Key, finding.Needs, finding.Editable = folderKey+finding.Key, needs, false
			if finding.Rule != outsideRule {
				finding.Rule, finding.Reason = outsideRule, "it would change "+needs.Dirs[0]+", outside the workspace"
			}
			finding.Always = policy.Rule{Action: policy.Allow, Grant: needs}
			folders, opened = append(folders, finding), opened.With(needs)
		}
	}
	if len(folders) == 0 {
		return ruling, nil
	}
	return action.judge(d.with(opened), call), folders
}

const (
	folderKey = "dir\x1f"
	// outsideRule is the rule of package policy that asks for folders.
	outsideRule = "write-outside"
)

// CutFolderKey returns the key of the command on whose behalf a folder is asked for.
func CutFolderKey(key string) (command string, isFolder bool) {
	return strings.CutPrefix(key, folderKey)
}

// FolderRequest returns the request for the folders that a refused change lacked.
func FolderRequest(folders []string, rule, reason string) policy.Finding {
	needs := policy.Grant{Dirs: folders}
	return policy.Finding{
		Verdict: policy.Allow, Text: "change " + strings.Join(folders, ", "), Rule: rule, Reason: reason, Key: folderKey + needs.Dirs[0],
		Needs: needs, Always: policy.Rule{Action: policy.Allow, Grant: needs},
	}
}

// Opens returns what a yes to a finding gives to every command, hosts apart.
func Opens(finding policy.Finding) policy.Grant {
	if finding.Always.Action != policy.Allow || len(finding.Always.Command) > 0 {
		return policy.Grant{}
	}
	return finding.Needs.Local()
}

// foreseen returns the commands of a line that may run, and are known to lack something.
func (d *Decider) foreseen(ruling Ruling) []policy.Finding {
	return slices.DeleteFunc(slices.Clone(ruling.Commands), func(f policy.Finding) bool {
		return f.Verdict != policy.Allow || !d.wouldMiss(f) || d.LockOn(f) != ""
	})
}
