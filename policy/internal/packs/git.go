package packs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var gitRules = []*Rule{&gitDiscard, &gitClean, &gitForcePush, &gitHistory, &gitInternals}

var gitDiscard = Rule{
	ID: "git-discard", Depth: notInTools, Hosts: onlyLocal,
	Reason:  "it would discard uncommitted changes",
	Instead: "`git stash push`, which keeps them",
	Covers:  "Only when there are changes to lose, and not in a scratch clone.",
	Forms: []Form{
		{Program: "git", Words: "reset", Loses: resetLoses},
		{Program: "git", Words: "checkout", Loses: checkoutLoses},
		{Program: "git", Words: "restore", Loses: restoreLoses},
		{Program: "git", Words: "switch", When: func(m match) bool {
			return argv.Parse(m.rest, "-c -C").Unabbreviated("--force --force-create --discard-changes --detach").Has("-f --force --discard-changes")
		}, Loses: treeLoses},
		{Program: "git", Words: "rm", Flags: "-f --force", Unless: "--cached -n", Loses: gitRemoveLoses},
		{Program: "git", Words: "read-tree", Flags: "--reset", When: func(m match) bool { return argv.HasFlag(m.rest, "-u") }, Loses: treeLoses},
		{Program: "git", Words: "checkout-index", Flags: "-f --force", Unless: "--prefix", Loses: treeLoses},
		{Program: "git", Words: "worktree remove", Flags: "-f --force", Loses: worktreeLoses},
		{Program: "hg", Words: "purge|clean", Unless: "-p --print"}, {Program: "hg", Words: "revert", Flags: "-C --no-backup"},
		{Program: "hg", Words: "update|up|checkout|co", Flags: "-C --clean"}, {Program: "svn", Words: "revert", Flags: "-R --recursive"},
		{Program: "git", Words: "submodule deinit", Flags: "-f --force", Loses: worktreeLoses},
	},
	Match:   []string{"git reset --hard", "git checkout README.md", "git restore src", "git fetch && git reset --har @{u}"},
	NoMatch: []string{"git restore docs", "git restore --staged .", "git stash && git reset --hard", "git checkout -b topic"},
}

var gitClean = Rule{
	ID: "git-clean", Depth: notInTools, Hosts: onlyLocal,
	Reason:  "it would delete untracked files",
	Instead: "`git stash push --include-untracked`, which keeps them, or name the folders to clean",
	Covers:  "Only when it would delete more than build output.",
	Forms:   []Form{{Program: "git", Words: "clean", Loses: cleanLoses}},
	Match:   []string{"git clean --force", "git clean -fX"},
	NoMatch: []string{"git clean -n", "git clean -fdx build"},
}

var gitForcePush = Rule{
	ID:      "git-force-push",
	Reason:  "it would overwrite or delete commits on the remote, which may be other people's",
	Instead: "`git pull --rebase` and push again, or `git push --force-with-lease` on a branch of your own",
	Covers:  "Also `+branch`, `:branch`, `--mirror`, and `--force-with-lease` to a main branch. Pushes between scratch repositories pass.",
	Forms:   []Form{{Program: "git", Words: "push", When: overwritesRemote}, {Program: "gh", Words: "api */git/refs/*", When: func(m match) bool { return slices.Contains(m.rest, "force=true") }}},
	Match:   []string{"git push --force", "git push -uf origin topic", "git push origin :topic", "git push --force-with-lease origin HEAD:main"},
	NoMatch: []string{"git push --follow-tags", "git push --force-with-lease origin topic", "git push -nf"},
}

var gitHistory = Rule{
	ID: "git-history", Depth: notInTools, Hosts: onlyLocal,
	Reason:  "it would delete commits, or the records from which they can be recovered",
	Instead: "leave them, or use `git branch -d NAME`, which deletes only what is merged",
	Covers:  "That includes a `git reset --hard` that drops commits which are on no remote and no other branch.",
	Forms: []Form{
		{Program: "git", Words: "stash drop|clear", Loses: stashLoses},
		{Program: "git", Words: "reset", Loses: resetDrops, Instead: "`git branch backup` first, which keeps them"},
		{Program: "git", Words: "branch", Loses: branchLoses},
		{Program: "git", Words: "reflog expire|delete|drop", Unless: "-n", When: inKeptRepo},
		{Program: "git", Words: "gc", Flags: "--prune=now --prune=all --prune=0", When: inKeptRepo},
		{Program: "git", Words: "gc", When: func(m match) bool {
			return (slices.Contains(m.rest, "now") || slices.Contains(m.Args, "gc.pruneExpire=now")) && inKeptRepo(m)
		}},
		{Program: "git", Words: "prune", Unless: "-n", When: inKeptRepo},
		{Program: "git", Words: "update-ref", Flags: "-d", When: inKeptRepo},
		{Program: "git", Words: "filter-branch|filter-repo", Unless: "--analyze --version", When: inKeptRepo},
		{Program: "git", Words: "lfs migrate import|export", When: inKeptRepo},
		{Program: "git-filter-repo", Unless: "--analyze --version"}, {Program: "bfg"}, {Program: "java", Words: "*bfg*.jar"},
	},
	Match:   []string{"git stash clear", "git branch -D unmerged", "git gc --prune=all", "git filter-branch --tree-filter true"},
	NoMatch: []string{"git stash pop", "git branch -D merged", "git gc", "git reflog"},
}

var gitInternals = Rule{
	ID: "git-internals", Depth: notInTools, Hosts: onlyLocal,
	Reason:  "it would edit the repository's history behind git's back",
	Instead: "use git's own commands; `git status` and `git fsck` show what is wrong",
	Covers:  "Changing objects, refs, logs or the index inside `.git` with anything but git.",
	Match:   []string{"rm .git/index", "echo > .git/refs/heads/main"},
	NoMatch: []string{"rm -f .git/refs/heads/main.lock", "echo '*.x' >> .git/info/exclude"},
}

const mainBranches = "main master trunk develop production prod release release/* stable"

func overwritesRemote(m match) bool {
	o := argv.Parse(m.rest, "-o --push-option --repo --receive-pack --exec").
		Unabbreviated("--force --force-with-lease --force-if-includes --follow-tags --mirror --delete --dry-run --prune")
	refspecs := argv.From(o.Operands, 1)
	forced := o.Has("-f -d --force --mirror --delete --prune") ||
		slices.ContainsFunc(refspecs, func(spec string) bool { return len(spec) > 1 && (spec[0] == '+' || spec[0] == ':') })
	forced = forced || slices.ContainsFunc(gitOptions(m.Command).Values("-c"), func(setting string) bool {
		return argv.Like(setting, "remote.*.mirror=true remote.*.push=+*")
	})
	if o.Has("-n --dry-run") || !forced && !o.Has("--force-with-lease") {
		return false
	}
	repo, known := gitRepo(m.Command)
	if !forced {
		if len(refspecs) == 0 {
			refspecs = []string{"HEAD"}
		}
		forced = o.Has("--all") || slices.ContainsFunc(refspecs, func(spec string) bool {
			branch := strings.TrimPrefix(spec[strings.LastIndexByte(spec, ':')+1:], "refs/heads/")
			if branch == "HEAD" && known && !m.Earlier.Changed {
				branch = repo.Branch()
			}
			return argv.Like(branch, mainBranches)
		})
	}
	if !forced || m.Host != facts.Local {
		return forced
	}
	remote := cmp.Or(o.Operand(0), "origin")
	if !known {
		// The line may be about to make a scratch repository; the next checkpoint knows.
		dir := gitDir(m.Command)
		return !m.Earlier.Changed || m.Text == "" || m.Zone(knownPart(dir)) != facts.Temp && !m.Own(dir)
	}
	if !isScratch(m.Command, repo) {
		return true
	}
	if url := repo.Setting("remote." + remote + ".url"); url != "" {
		remote = url
	}
	remote = strings.TrimPrefix(remote, "file://")
	path := facts.Real(facts.Abs(repo.Root, remote))
	return strings.Contains(remote, ":") || m.Zone(path) != facts.Temp && !m.Own(path)
}

func inKeptRepo(m match) bool {
	_, kept := keptRepo(m.Command)
	return kept
}

func stashLoses(m match) string {
	if repo, kept := keptRepo(m.Command); !kept || m.Earlier.Applied && argv.AnyIn(m.Args, "drop") || !m.Earlier.Stashed && repo.Lacks("refs/stash") {
		return ""
	}
	return "it would delete stashed changes, which are in no commit"
}

func branchLoses(m match) string {
	o := argv.Parse(m.rest, "").Unabbreviated("--delete --force")
	repo, kept := keptRepo(m.Command)
	if !kept || o.Has("-r --remotes") || !o.Has("-D") && (!o.Has("-d --delete") || !o.Has("-f --force")) {
		return ""
	}
	for _, branch := range o.Operands {
		if argv.Like(branch, mainBranches) {
			return "it would delete the branch " + branch
		}
		switch count, err := repo.OnlyOn(branch, o.Operands); {
		case !argv.Known(branch):
			return "it would delete branches without checking that they are merged"
		case err != nil && !m.Earlier.Changed:
			return "gsh cannot confirm that the commits of " + branch + " are on another branch"
		case count > 0:
			return branch + " has " + strconv.Itoa(count) + " commit(s) that are on no other branch"
		}
	}
	return ""
}
