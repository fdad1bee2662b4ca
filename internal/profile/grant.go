package profile

import (
	"os"
	"path/filepath"
	"slices"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
)

func (b *builder) addGrants() error {
	for _, path := range slices.Concat(b.box.Read, b.Grant.Read) {
		if path = fsys.RealPath(path); !b.isOwnState(path) {
			b.opened = append(b.opened, path)
		}
	}
	if b.readOnly() {
		return nil
	}
	for _, dir := range b.Grant.Dirs {
		if b.canOpen(dir) {
			b.allowWriting(dir)
		}
	}
	for _, written := range b.Grant.Write {
		path := fsys.RealPath(written)
		if b.isOwnState(path) || fsys.Within(path, b.User.ConfigDir) {
			continue
		}
		b.opened, b.unlocked = append(b.opened, path), append(b.unlocked, path, withRealParent(written))
		if !fsys.Exists(path) && b.isSecretFolder(written) {
			if err := os.MkdirAll(path, 0o700); err != nil {
				return err
			}
		}
		if slices.Contains(b.Grant.Write, filepath.Dir(path)) && fsys.IsRealDir(path) {
			continue // a mount of its own would keep it from being removed
		}
		b.allowWriting(path)
		// Only a folder that exists can be opened up for a new file.
		if parent := fsys.NearestExisting(path); parent != path {
			b.unlocked = append(b.unlocked, parent)
			b.allowWriting(parent)
			if slices.Contains(b.Grant.Write, parent) { // it is this command that makes it
				b.Expected = append(b.Expected, path)
			}
		}
	}
	return nil
}

// canOpen refuses a link, which a command could have put in an approved folder's place.
func (b *builder) canOpen(dir string) bool {
	return fsys.IsRealDir(dir) && !b.isOwnState(dir) && !fsys.Within(dir, b.User.ConfigDir)
}

// protectDirs protects in an opened folder what is protected in the workspace.
func (b *builder) protectDirs() {
	for _, dir := range b.Grant.Dirs {
		if !b.writable(dir) || b.Workspace.Contains(dir) {
			continue
		}
		gitDir := git.FolderOf(dir)
		if gitDir != "" {
			b.protectGitDir(gitDir)
			b.protectSubmodules(gitDir)
		} else if pointer, there := b.listings.find(dir, ".git"); there {
			b.protect(pointer)
		}
		for _, name := range sensitive.WorkspaceProtected {
			if found, there := b.listings.find(dir, name); there {
				b.protect(found)
			} else if gitDir != "" { // a clone into an empty folder brings its own
				b.guard(filepath.Join(dir, name))
			}
		}
	}
}

func (b *builder) isOwnState(path string) bool { return fsys.Within(path, b.User.StateDir) }

// isSecretFolder recognises the places where a tool keeps its login, such as
// ~/.azure, for which the folder around them would be far too much to grant.
func (b *builder) isSecretFolder(path string) bool {
	for _, name := range [...]string{".aws/cli", ".aws/sso", ".azure", ".config/gcloud", ".config/gh", ".kube/cache"} {
		if path == filepath.Join(b.User.Home, name) {
			return true
		}
	}
	return false
}
