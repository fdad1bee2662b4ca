package packs

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var secretStage = Rule{
	ID: "secret-stage", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "it would put a file of secrets in git, from where it is pushed and may be printed",
	Instead: "add it to .gitignore, or stage the other files by name, as in `git add src README.md`",
	Covers:  "`git add` of an untracked `.env` or key file: by name, with `-f`, or as part of a folder or of `-A`.",
	Match:   []string{"git add -f .env", "git add --force ."},
	NoMatch: []string{"git add -A", "git add .env.example"},
}

// maxStagedSearch bounds the search of an ignored folder that is added by force.
const maxStagedSearch = 5000

func addsFiles(c *facts.Command) bool {
	return c.Program == "git" && argv.In(argv.At(gitWords(c), 0), "add stage")
}

func stagesSecret(c *facts.Command) Hit {
	if !addsFiles(c) || !secretStage.applies(c) {
		return Hit{}
	}
	o := argv.Parse(gitWords(c)[1:], "--pathspec-from-file").Unabbreviated("--all --force --dry-run --update")
	everything := len(o.Operands) == 0 && o.Has("-A --all --pathspec-from-file")
	if o.Has("-n -u -p --dry-run --update --patch --help") || !everything && !slices.ContainsFunc(o.Operands, func(spec string) bool { return mayHoldSecret(c, spec) }) {
		return Hit{}
	}
	repo, kept := keptRepo(c)
	if !kept {
		return Hit{}
	}
	names, _ := repo.Untracked() // if git cannot list them, it cannot add them either
	selected := selector(repo, gitDir(c), o.Operands)
	if o.Has("-f --force") {
		ignored, _ := repo.Ignored()
		for _, name := range ignored {
			names = append(names, filesIn(repo.Root, name)...)
		}
	}
	// That a secret may be read, or that the session made it, does not make it fit to commit.
	place := *c.Place
	place.Readable, place.Created = nil, nil
	strict := &facts.Command{Place: &place, Earlier: &facts.History{}}
	hit := Hit{Specificity: 2 * len(c.Args)}
	var secrets []string
	for _, name := range names {
		if path := filepath.Join(repo.Root, name); selected(name) && IsSecret(strict, path) && !slices.Contains(c.Earlier.Removed, path) {
			secrets, hit.Read = append(secrets, name), append(hit.Read, path)
		}
	}
	// A line that edits .gitignore first is judged again when it gets there.
	if len(secrets) > 0 && (c.Text == "" || !c.Earlier.IgnoresChanged) {
		hit.Rule, hit.Reason = &secretStage, "it would put the secrets in "+sentence(secrets)+" in git, from where they are pushed and may be printed"
	}
	return hit
}

// mayHoldSecret spares asking git about files that are named one by one.
func mayHoldSecret(c *facts.Command, pathspec string) bool {
	path := facts.Abs(gitDir(c), pathspec)
	return argv.Known(path) && (strings.ContainsAny(pathspec, "*:") || fsys.IsDir(path) || isUnseenSecret(path))
}

// filesIn returns the files that one of git's ignored names stands for.
func filesIn(root, name string) (names []string) {
	if !strings.HasSuffix(name, "/") {
		return []string{name}
	}
	_ = filepath.WalkDir(filepath.Join(root, name), func(path string, entry fs.DirEntry, err error) error { // what cannot be read cannot be added
		inside, _ := fsys.Below(path, root)
		switch {
		case len(names) > maxStagedSearch:
			return fs.SkipAll
		case err == nil && entry.IsDir() && IsBuildOutput(inside):
			return fs.SkipDir
		}
		names = append(names, inside)
		return nil
	})
	return names
}
