package packs

import (
	"gsh/internal/workspace/unit"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

// foldersFor returns the folders to ask for on behalf of a write outside the
// workspace. A yes to removing a tree is about that tree, and opens nothing.
func foldersFor(c *facts.Command, t target) []string {
	if t.op == files.RemoveTree || t.op == files.ChmodTree || c.Bulk {
		return nil
	}
	path := knownPart(t.path)
	makesFolder := path != t.path || t.op == files.Fill || t.op == files.Create && argv.In(c.Program, "mkdir git install")
	folders := unit.Around(c.Landmarks(), path, makesFolder)
	if len(folders) > 0 && folders[0] == t.path && t.op >= files.Replace {
		return nil // the folder itself would go, which takes its parent
	}
	return folders
}

// gitWrites lists the subcommands that are bound to change the repository.
const gitWrites = "add am checkout cherry-pick commit fetch merge mv pull rebase reset restore revert rm switch"

// gitFolders returns the repository that a typed git command changes, and the
// worktree that it makes. Unasked, git would fail there half way.
func gitFolders(c *facts.Command) []files.Access {
	if c.Program != "git" || c.Depth != facts.Typed || c.Host != facts.Local || !c.Sandboxed {
		return nil
	}
	var accesses []files.Access
	words := gitWords(c)
	addsWorktree := argv.At(words, 0) == "worktree" && argv.At(words, 1) == "add"
	if !addsWorktree && !argv.In(argv.At(words, 0), gitWrites) || argv.HasFlag(words, "-h "+harmlessFlags) {
		return nil
	}
	if c.Zone(gitDir(c)) == facts.Outside {
		if repo, found := gitRepo(c); found && repo.Verified && !c.Landmarks().IsBroad(repo.Root) {
			accesses = append(accesses, files.Access{Path: repo.Root, Op: files.Fill})
		}
	}
	if tree := argv.Parse(argv.From(words, 2), "-b -B --reason").Operand(0); addsWorktree && tree != "" {
		if tree = facts.Real(facts.Abs(gitDir(c), tree)); c.Zone(tree) == facts.Outside {
			accesses = append(accesses, files.Access{Path: tree, Op: files.Fill})
		}
	}
	return accesses
}
