package packs

import (
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var startupRules = []*Rule{&startupFile, &scheduledJob, &gitHook, &agentSettings, &protectedPath}

var startupFile = Rule{
	ID: "startup-file", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "it would change what runs in the user's own shells and programs",
	Instead: "set it for your command only, as in `PATH=\"$PWD/bin:$PATH\" make`, or give the user the line to add",
	Covers:  "Changing a shell's start-up file, or the settings of git, ssh, an editor or an agent in the home directory.",
	Forms: []Form{
		{Program: "git", Words: "config", Flags: "--global --system", When: func(m match) bool {
			return changesGitConfig(readGitConfig(m.rest)) && (m.Getenv("HOME") == "" || facts.Real(m.Getenv("HOME")) == m.Home)
		}},
		{Program: "conda", Words: "init"}, {Program: "defaults", Words: "write|delete"}, {Program: "ssh-copy-id"},
		{Program: "npm", Words: "config set|delete", Unless: "--location=project"}, {Program: "pip", Words: "config set|unset", Unless: "--site"},
	},
	Match:   []string{"echo 'umask 0' | tee -a ~/.profile", "git config --global pull.rebase true"},
	NoMatch: []string{"grep PATH ~/.profile", "git config --global user.name"},
}

var scheduledJob = Rule{
	ID: "scheduled-job", Hosts: notInContainers, NeedsHost: true,
	Reason:  "it would change jobs that run later, outside the sandbox",
	Instead: "look with `crontab -l`, and give the user the line to add",
	Forms: []Form{
		{Program: "crontab", Unless: "-l -T -V"}, {Program: "at", Unless: "-l -c -V"}, {Program: "systemd-run"},
		{Program: "schtasks", Words: "/create|/delete|/Create|/Delete"},
	},
	Match:   []string{"crontab -r", "crontab jobs.txt"},
	NoMatch: []string{"crontab -l"},
}

var gitHook = Rule{
	ID: "git-hook", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "git later runs it outside the sandbox",
	Instead: "put the script in the project, and ask the user to install it",
	Covers:  "Changing the repository's hooks or its config file.",
	Forms:   []Form{{Program: "git", Words: "config", When: setsUnsafeKey, Writes: gitConfigFile}},
	Match:   []string{"ln -s ../../check.sh .git/hooks/pre-push", "rm -r .git/hooks", "git config core.hooksPath /dev/null"},
	NoMatch: []string{"head .git/hooks/*", "git config user.name Me", "git config --get core.hooksPath"},
}

var agentSettings = Rule{
	ID: "agent-settings", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "an agent or an editor later obeys it outside the sandbox",
	Instead: "show the user the change, and let them make it",
	Covers:  "Changing the project's settings for agents, editors and direnv, such as `.claude`, `.mcp.json`, `.vscode` and `.envrc`.",
	Match:   []string{"echo {} > .mcp.json", "cp a.json .claude/settings.json"},
	NoMatch: []string{"cat .mcp.json"},
}

var protectedPath = Rule{
	ID: "protected-path", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "programs outside the sandbox run or obey what is there, so it is protected",
	Instead: "show the user the change, and let them make it",
	Covers:  "Changing any other path that `gsh sandbox` lists as protected, such as the folder that `core.hooksPath` names.",
	Match:   []string{"echo true > .githooks/pre-push"},
	NoMatch: []string{"cat .githooks/pre-push"},
}

// changesProtected asks the sandbox, which also reads the repository's settings.
// It leaves removals to the gate, since some protected paths may go with their folder.
func changesProtected(c *facts.Command, t target) Hit {
	if t.op >= files.Move || c.Program == "git" || c.Protected == nil || !c.IsProject(t.path) || !c.Protected(t.path) {
		return Hit{}
	}
	return Hit{Rule: &protectedPath, Reason: c.Show(t.path) + " is later run or obeyed outside the sandbox"}
}

func changesStartup(c *facts.Command, t target) Hit {
	switch {
	case listedBelow(t.path, c.Home, sensitive.HomeStartup) && c.Home != c.Workspace && (!c.IsScratchpad() || c.Zone(c.Home) != facts.Temp || fsys.Exists(t.path)):
		return Hit{Rule: &startupFile, Reason: c.Show(t.path) + " decides what runs in the user's own shells and programs"}
	case isProjectSetting(c, t.path):
		return Hit{Rule: &agentSettings, Reason: c.Show(t.path) + " is later obeyed outside the sandbox"}
	}
	return Hit{}
}

func isProjectSetting(c *facts.Command, path string) bool {
	return fsys.WithinAny(sensitive.InAgentWorktree(inWorkTree(c, path)), sensitive.WorkspaceProtected)
}

// inWorkTree names a path from the innermost work tree, since one may lie in another's protected folder.
func inWorkTree(c *facts.Command, path string) string {
	name := path
	for _, root := range c.Roots {
		if rest, ok := fsys.Below(path, root); ok && len(rest) < len(name) {
			name = rest
		}
	}
	return name
}

func changesGitFolder(c *facts.Command, t target) Hit {
	for _, gitDir := range [...]string{c.GitDir, c.CommonDir} {
		inside, ok := fsys.Below(t.path, gitDir)
		switch {
		case !ok || strings.HasSuffix(inside, ".lock") || strings.HasSuffix(inside, ".sample"):
		case fsys.WithinAny(inside, sensitive.GitProtected):
			return Hit{Rule: &gitHook, Reason: "git later runs or obeys " + c.Show(t.path) + " outside the sandbox"}
		case git.IsHistory(inside) && (t.op != files.Remove || !fsys.IsDir(t.path)) && !git.IsTemporary(inside):
			return Hit{Rule: &gitInternals, Reason: c.Show(t.path) + " is part of the repository's history"}
		}
	}
	return Hit{}
}
