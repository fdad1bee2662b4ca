package profile

import (
	"os"
	"path/filepath"
	"slices"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// protect makes an entry read-only, and what it links to.
func (b *builder) protect(found entry) {
	for _, path := range slices.Compact([]string{found.path, found.target}) {
		switch {
		case !b.writable(path) || b.landmarks.Lifts(b.unlocked, path):
		case path != found.path && b.landmarks.IsBroad(path): // a link that a command made must not stop all work
		case path != found.path && !fsys.Exists(path):
			b.guard(path)
		default:
			b.Protected = append(b.Protected, path)
		}
	}
}

// guard keeps a path from being made or changed, where no mount can. Seatbelt
// needs no mount, but cannot let the path go with its folder either.
func (b *builder) guard(path string) {
	switch {
	case b.landmarks.Lifts(b.unlocked, path) || !b.writable(path):
	case isMac && !fsys.Exists(path):
		b.Protected = append(b.Protected, path)
	default:
		b.Guarded = append(b.Guarded, path)
	}
}

// protectBelow protects names in a real folder, whether or not they exist.
func (b *builder) protectBelow(dir string, names []string) {
	for _, name := range names {
		if found, there := b.listings.find(dir, name); there {
			b.protect(found)
		} else {
			b.guard(filepath.Join(dir, name))
		}
	}
}

// protectPath is like protectBelow, for any absolute path.
func (b *builder) protectPath(path string) {
	path = withRealParent(path)
	if found, there := findBelow(filepath.Dir(path), filepath.Base(path)); there {
		b.protect(found)
	} else {
		b.guard(path)
	}
}

// protectOwnFiles runs before any grant can lift what it protects.
func (b *builder) protectOwnFiles() {
	unlocked := b.unlocked
	defer func() { b.unlocked = unlocked }()
	b.unlocked = nil
	if dir := b.User.ConfigDir; b.writable(dir) {
		_ = os.MkdirAll(dir, 0o700) // failing that, it is guarded
		b.protectPath(dir)
	}
	for _, file := range b.Config.Files {
		if filepath.Dir(file) != b.Workspace.Root || filepath.Base(file) != ".gsh.toml" {
			if b.writable(file) || b.Config.UserFile == file && b.writable(fsys.RealPath(file)) {
				b.protectPath(file)
			}
		}
	}
	if b.writable(systemConfig) {
		b.protectPath(systemConfig)
	}
	switch self, err := os.Executable(); {
	case err != nil:
	case b.Workspace.Contains(self):
		b.protectPath(self)
	case b.Access(self) == sandbox.Hidden || fsys.WithinAny(self, b.SocketPlaces):
		b.Readable = append(b.Readable, self)
	default:
		// Protecting it in a temp folder would cost Landlock all of that folder.
		b.guard(self)
	}
}

const systemConfig = "/etc/gsh"

func (b *builder) protectWorkspace() {
	w := b.Workspace
	if w.TooWide || b.readOnly() {
		return
	}
	main := b.mainWorktree()
	for _, root := range append([]string{w.Root}, w.Worktrees...) {
		if root == w.Root || root == main {
			b.protectBelow(root, sensitive.WorkspaceProtected)
		} else {
			for _, name := range sensitive.WorkspaceProtected {
				b.guard(filepath.Join(root, name))
			}
			b.guard(filepath.Join(root, ".git"))
		}
	}
	// Agents also read the settings in the folder that they were started in.
	if b.Dir != w.Root && fsys.Within(b.Dir, w.Root) {
		for _, name := range sensitive.WorkspaceProtected {
			if found, there := b.listings.find(b.Dir, name); there {
				b.protect(found)
			}
		}
	}
	b.protectGit()
}

// inProtectedFolder recognises a worktree such as .claude/worktrees/NAME.
func (b *builder) inProtectedFolder(path string) bool {
	return slices.ContainsFunc(sensitive.WorkspaceProtected, func(name string) bool {
		return fsys.Within(path, filepath.Join(b.Workspace.Root, name)) || fsys.Within(path, filepath.Join(b.mainWorktree(), name))
	})
}

// protectHome matters when the home directory, or a part of it, is writable.
func (b *builder) protectHome() {
	home := b.User.Home
	for _, name := range sensitive.HomeStartup {
		// A dotfiles repository is there to be edited, so links into it are not followed.
		if path := home + "/" + name; b.writable(path) {
			b.protectPath(path)
		}
	}
}
