package decide

import (
	"slices"

	"gsh/policy"
)

// rule is one that rests on the sandbox or on the call, where those of package
// policy rest on a command's words. Each is listed in docs/rules.md.
type rule struct {
	id, reason, instead string
	// verb, if set, says what a refused change was doing, in place of its operation.
	verb string
	// grantable says that a grant to write the path lifts the refusal.
	grantable bool
}

// TimeoutRule is the id under which the log shows a call that ran out of time.
const TimeoutRule = "timeout"

var (
	outside = rule{id: "outside-workspace", grantable: true,
		reason:  "the sandbox keeps everything outside the workspace read-only",
		instead: "write inside the workspace, or in a temp folder"}
	unlisted = rule{id: "allow-list", grantable: true,
		reason:  "with filesystem_mode = \"allow-list\", only allowed_mounts are writable",
		instead: "write to a folder that `gsh sandbox` lists as writable"}
	readOnly = rule{id: "read-only",
		reason:  "gsh is in read-only mode, where only temp folders are writable",
		instead: "write to a temp folder, or describe the change to the user"}
	protected = rule{id: "protected-path", grantable: true,
		reason:  "programs outside the sandbox run or obey what is there, so it is protected",
		instead: "show the user the change, and let them make it"}
	protectedInCheckout = rule{id: "protected-path", verb: "letting git rewrite", grantable: true,
		reason:  "it is protected, and git would stop half way through; nothing was changed",
		instead: "read that revision with git show or git diff, or ask the user to run this command"}
	secret = rule{id: "secret",
		reason:  "it is hidden from the sandbox, because it holds secrets or gsh's own state",
		instead: "tell the user what to change in it"}
	standIn = rule{id: "secret-stand-in", verb: "copying or committing",
		reason:  "inside the sandbox it is a stand-in with blank values, not the real file",
		instead: "leave it out and list it in .gitignore; for another worktree, link to it with ln -s"}
	gitFolder = rule{id: "git-folder",
		reason:  "it is part of the repository's history, which undo does not save and only git may change",
		instead: "use git commands, and leave .git out of searches and clean-ups"}
	unsaved = rule{id: "unsaved",
		instead: "write to a new name and rename that over it, which can be undone at any size; to read a database, open it read-only"}
	unsafeGitKey = rule{id: "git-config", grantable: true, instead: "set it for one command with git -c KEY=VALUE"}
	gitConfig    = rule{id: "git-config", instead: "ask the user to make the change"}
	hidden       = rule{id: "hide", instead: "work without it, or ask the user"}
	network      = rule{id: "network", reason: "this host is not among those that are allowed", instead: "work with what is already on this machine"}
	userHook     = rule{id: "hook", instead: "ask the user what to do"}
	maxCalls     = rule{id: "max-calls",
		instead: "stop, and tell the user where the work stands; they can raise max_calls or start a new session"}
	hostSocket = rule{id: "host-socket",
		reason:  "it leads to a program outside the sandbox",
		instead: "start your own server, or ask the user to add the path to sandbox.sockets"}
	hostProcess = rule{id: "host-process",
		reason:  "it runs outside the sandbox",
		instead: "signal only what you started, which `gsh ps` lists, or ask the user to"}
	hiddenRead = rule{id: "hidden-file",
		reason:  "the call failed after looking for it, and it is hidden because it holds secrets",
		instead: "carry on if the failure has another cause"}
	control = rule{id: "gsh-control",
		reason:  "only the user can run it, from outside the sandbox",
		instead: "ask the user to run it in another terminal"}
)

// RuleIDs lists the ids that a refusal can name, besides those of the built-in and the configured rules.
func RuleIDs() []string {
	ids := []string{TimeoutRule, "grant-command", "grant-signing"}
	for _, mode := range [...]policy.Mode{policy.AskMode, policy.AskAll, policy.ReadOnly} {
		ids = append(ids, "mode-"+string(mode))
	}
	for _, r := range [...]rule{
		outside, unlisted, readOnly, secret, standIn, gitFolder, gitConfig, hidden, hiddenRead, hostSocket, hostProcess,
		network, unsaved, userHook, maxCalls, control,
	} {
		ids = append(ids, r.id)
	}
	slices.Sort(ids)
	return ids
}

func (r rule) because(reason string) rule {
	r.reason = reason
	return r
}

func (r rule) deny(subject string) policy.Finding {
	return policy.Finding{Verdict: policy.Deny, Text: subject, Rule: r.id, Key: r.id + "\x00" + subject, Reason: r.reason, Instead: r.instead}
}
