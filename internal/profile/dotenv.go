package profile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

const standInNotice = `# gsh hides this file's secrets from commands: this is a read-only stand-in.
# Do not copy or commit it. If a command needs the real values, ask the user to
# add a rule for it to gsh's config, with read = [%q].
`

// usualDotenvs are looked for in a folder that is too large to list.
var usualDotenvs = [...]string{
	".env", ".env.local", ".env.development", ".env.development.local", ".env.production", ".env.production.local",
	".env.staging", ".env.test", ".env.test.local", ".env.dev", ".env.prod", ".dev.vars",
}

func (b *builder) hideDotenvs() {
	dirs := []string{b.Workspace.Root}
	// A linked worktree's secrets are usually those of the main one.
	for _, dir := range [...]string{b.Dir, b.mainWorktree()} {
		if dir != "" {
			addOnce(&dirs, dir)
		}
	}
	for _, dir := range dirs {
		found := b.listings.of(dir)
		names := slices.DeleteFunc(slices.Clone(found.names), func(name string) bool { return !sensitive.IsEnvFile(name) })
		if !found.complete {
			names = append(names, usualDotenvs[:]...)
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if file, there := findBelow(dir, name); there {
				b.hideDotenv(file)
			}
		}
	}
	b.DotenvFolders = dirs
	for _, root := range slices.Compact([]string{b.Workspace.Root, b.mainWorktree()}) {
		if root != "" && !b.Workspace.TooWide {
			b.hidePackagesDotenvs(root)
		}
	}
	const mostWorktrees = 16
	for _, root := range b.Workspace.Worktrees[:min(len(b.Workspace.Worktrees), mostWorktrees)] {
		for _, name := range b.listings.of(root).names {
			if sensitive.IsEnvFile(name) && !slices.Contains(b.DotenvFolders, root) {
				b.hideMovable(filepath.Join(root, name))
			}
		}
	}
	b.ShownDotenvs = append(b.ShownDotenvs, b.opened...)
}

// hideMovable leaves a dotenv file's folder free to be moved and removed.
func (b *builder) hideMovable(path string) {
	file, before := entry{path, fsys.RealPath(path)}, len(b.StandIns)
	// What a link leads to may be protected, and must not go with it.
	if b.hideDotenv(file); len(b.StandIns) > before && sensitive.IsEnvFile(filepath.Base(file.target)) {
		b.Movable = append(b.Movable, file.target)
	}
}

func (b *builder) hidePackagesDotenvs(root string) {
	const mostWatched = 64
	project := b.surveyProject(root)
	for _, path := range project.Found {
		if !slices.Contains(b.DotenvFolders, filepath.Dir(path)) {
			b.hideMovable(path)
		}
	}
	for _, dir := range project.Likely[:min(len(project.Likely), mostWatched)] {
		addOnce(&b.DotenvFolders, dir)
	}
}

func (b *builder) hideDotenv(file entry) {
	path := file.target
	info, err := os.Stat(path)
	switch {
	case err != nil || info.IsDir() || info.Mode()&os.ModeDevice != 0: // .env is also a common name for a Python venv
	case b.Access(path) == sandbox.Hidden:
	case b.landmarks.Lifts(b.opened, path), b.Created != nil && b.Created(path), b.isCommitted(path):
		b.ShownDotenvs = append(b.ShownDotenvs, file.path)
	default:
		var content []byte
		// Reading a password manager's pipe would make it ask for the password.
		if info.Mode().IsRegular() {
			content, _ = fsys.Read(path, fsys.SmallFile)
		}
		name, err := filepath.Rel(b.Workspace.Root, file.path)
		if err != nil || !filepath.IsLocal(name) {
			name = file.path
		}
		settings, _ := dotenv.WithoutSecrets(content)
		b.StandIns = append(b.StandIns, sandbox.StandIn{Path: path, Content: fmt.Sprintf(standInNotice, name) + settings})
	}
}

// The verdicts that are kept on a dotenv file, with the format's version.
const (
	committed   = "1 committed "
	uncommitted = "1 secret "
)

// isCommitted reports whether git tracks a file, which is then no secret. The
// answer is kept until the index changes, since that can be large.
//
// Commands can put any name in the index. So a file that was once a secret
// stays one until the index has its very content.
func (b *builder) isCommitted(path string) bool {
	repo, found := git.Find(filepath.Dir(path))
	if !found {
		repo.GitDir = b.state // has no index
	}
	stamp := "none"
	if info, err := os.Stat(filepath.Join(repo.GitDir, "index")); err == nil {
		stamp = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	sum := sha256.Sum256([]byte(path))
	record := filepath.Join(b.state, "dotenv", hex.EncodeToString(sum[:8]))
	before, _ := fsys.Read(record, fsys.SmallFile)
	if string(before) == committed+stamp || string(before) == uncommitted+stamp {
		return string(before) == committed+stamp
	}
	verdict := uncommitted
	if index, err := repo.Index(); found && err == nil && index.Tracks(repo.Name(path)) {
		if len(before) == 0 || strings.HasPrefix(string(before), committed) || index.HasContentOf(repo.Name(path)) {
			verdict = committed
		}
	}
	_ = fsys.ReplaceQuickly(record, []byte(verdict+stamp)) // without a record the index is only read again
	return verdict == committed
}
