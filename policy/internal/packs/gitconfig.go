package packs

import (
	"cmp"
	"path/filepath"
	"slices"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// readGitConfig reads the arguments of git config. It turns the subcommands of
// git 2.46 into the flags that they stand for.
func readGitConfig(args []string) argv.Options {
	if argv.In(argv.At(args, 0), "set get list unset edit rename-section remove-section") {
		args = append([]string{"--" + args[0]}, args[1:]...)
	}
	const valued = "-f -t --file --type --blob --default --comment --value"
	return argv.ParseLeading(args, valued).Unabbreviated(valued +
		" --global --system --local --worktree --add --append --bool --rename-section --replace-all --get --unset")
}

const (
	configQueries  = "--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list"
	configRemovals = "--unset --unset-all --remove-section"
)

func changesGitConfig(o argv.Options) bool {
	return !o.Has(configQueries) && (len(o.Operands) > 1 || o.Has(configRemovals+" -e --edit"))
}

// gitConfigFile returns the real path of the repository's file that git config
// changes. It returns "" for any other file, and in a scratch repository.
func gitConfigFile(m match) string {
	o := readGitConfig(m.rest)
	if file := cmp.Or(o.Value("-f --file"), m.Getenv("GIT_CONFIG")); file != "" {
		if file = facts.Real(facts.Abs(gitDir(m.Command), file)); isCheckedConfig(m.Command, file) {
			return file
		}
		return ""
	}
	repo, kept := keptRepo(m.Command)
	switch {
	case !kept || o.Has("--global --system"):
		return ""
	case o.Has("--worktree") && repo.Setting("extensions.worktreeConfig") == "true":
		return filepath.Join(repo.GitDir, "config.worktree")
	}
	return filepath.Join(repo.CommonDir, "config")
}

// isCheckedConfig reports whether git may change a protected file, as long as
// the settings are harmless.
func isCheckedConfig(c *facts.Command, path string) bool {
	_, inGitDir := fsys.Below(path, c.CommonDir)
	name := filepath.Base(path)
	return inGitDir && git.IsConfigFile(name) || name == ".gitmodules" && slices.Contains(c.Roots, filepath.Dir(path))
}

// setsUnsafeKey reports whether the gate would refuse what git config writes.
// What depends on words that are not known yet is judged once they are.
func setsUnsafeKey(m match) bool {
	o := readGitConfig(m.rest)
	if !changesGitConfig(o) || o.Has(configRemovals) || len(o.Operands) < 2 || !argv.Known(o.Operands[0]) {
		return false
	}
	file, key, value := gitConfigFile(m), o.Operands[0], o.Operands[1]
	isWorkTree := func(path string) bool {
		dir := filepath.Dir(file)
		return dir != m.CommonDir && fsys.WithinAny(facts.Real(facts.Abs(dir, path)), m.Roots)
	}
	switch {
	case file == "":
		return false
	case o.Has("--rename-section"):
		return argv.Known(value) && git.CheckRename(file, key, value, isWorkTree) != nil
	case o.Has("--bool") || o.Value("-t --type") == "bool":
		value = "true" // or false: git writes no other spelling
	case !argv.Known(value):
		return git.IsAlwaysUnsafe(key)
	}
	return git.CheckSet(file, key, value, o.Has("--add --append"), isWorkTree) != nil
}
