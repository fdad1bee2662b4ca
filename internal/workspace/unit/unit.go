// Package unit finds the folder that a person means when they say yes to a
// write outside the workspace: the repository, or the tool's own folder.
package unit

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// Around returns the folders to open so that a real path can be written. They
// need not exist. makesFolder says that the path itself is to be a new folder.
//
// It returns none where opening a folder would not help, or would give far more
// than was asked: for a secret, a hook, a start-up file, a system file, or a
// file that lies directly in the home directory.
func Around(l sensitive.Landmarks, path string, makesFolder bool) []string {
	if name, inHome := fsys.Below(path, l.Home); inHome && fsys.WithinAny(name, slices.Concat(sensitive.HomeStartup, sensitive.HomeSecrets)) {
		return nil
	}
	if repo, found := git.Find(path); found && repo.Verified && !l.IsBroad(repo.Root) {
		switch {
		case staysProtected(path, repo.Root, repo.CommonDir):
			return nil
		case fsys.Within(repo.CommonDir, repo.Root) || l.IsBroad(repo.CommonDir):
			return []string{repo.Root}
		}
		return []string{repo.Root, repo.CommonDir}
	}
	folder := firstBelowShelves(l, path)
	if folder == path && !makesFolder && !fsys.IsDir(path) {
		if folder = filepath.Dir(path); !isSmallShelf(l, folder) {
			return nil
		}
	}
	if folder == "" || isSystems(l, folder) || staysProtected(path, folder, git.FolderOf(folder)) {
		return nil
	}
	return []string{folder}
}

// staysProtected reports whether opening root would leave path read-only.
func staysProtected(path, root, gitDir string) bool {
	name, _ := fsys.Below(path, root)
	inGit, _ := fsys.Below(path, gitDir)
	return fsys.WithinAny(name, sensitive.WorkspaceProtected) || gitDir != "" && fsys.WithinAny(inGit, sensitive.GitProtected)
}

// firstBelowShelves returns the outermost part of path that is no shelf, which
// is a folder where unrelated things lie side by side. It is "" if all are.
func firstBelowShelves(l sensitive.Landmarks, path string) string {
	if parent := filepath.Dir(path); parent != path {
		if found := firstBelowShelves(l, parent); found != "" {
			return found
		}
	}
	if l.IsBroad(path) || isListed(l, path, homeShelves, systemShelves) || isSmallShelf(l, path) || holdsRepositories(path) {
		return ""
	}
	return path
}

// A small shelf is itself the folder for a file that lies directly in it.
func isSmallShelf(l sensitive.Landmarks, dir string) bool {
	return !l.IsBroad(dir) && isListed(l, dir, smallShelves, "")
}

// These are word lists, relative to the home directory or absolute.
const (
	homeShelves   = ".local/state .local/lib Library/Caches Library/Logs Library/Preferences snap .var .var/app"
	smallShelves  = "Desktop Documents Downloads Music Pictures Videos Movies Public"
	systemShelves = "/home /Users /opt /srv /mnt /media /Volumes /usr /usr/local /usr/local/lib /usr/local/share /usr/local/var " +
		"/var/lib /var/log /var/cache /var/www /var/opt"
	systemFolders = "/bin /boot /dev /etc /lib /lib32 /lib64 /proc /run /sbin /sys /usr /var/spool /Library /System /private/etc"
)

func isListed(l sensitive.Landmarks, dir, inHome, absolute string) bool {
	if name, ok := fsys.Below(dir, l.Home); ok {
		return lists.In(name, inHome)
	}
	return lists.In(dir, absolute)
}

// isSystems also counts other people's homes.
func isSystems(l sensitive.Landmarks, folder string) bool {
	if fsys.Within(folder, l.Home) || filepath.Dir(folder) == filepath.Dir(l.Workspace) && filepath.Dir(folder) != "/" {
		return false
	}
	isHome := folder == "/root" || slices.Contains([]string{"/home", "/Users"}, filepath.Dir(folder))
	return isHome || fsys.WithinAny(folder, strings.Fields(systemFolders)) && !fsys.Within(folder, "/usr/local")
}

// holdsRepositories recognises a folder such as ~/code. A tool's folder may hold clones too.
func holdsRepositories(dir string) bool {
	const mostLooked = 100
	if strings.HasPrefix(filepath.Base(dir), ".") {
		return false
	}
	names, _ := fsys.List(dir, mostLooked)
	return slices.ContainsFunc(names, func(name string) bool { return fsys.IsDir(filepath.Join(dir, name, ".git")) })
}
