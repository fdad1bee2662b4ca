package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// User says where the user's own files and gsh's live. Paths are real as far
// as they exist.
type User struct {
	Home string
	// ConfigDir is $XDG_CONFIG_HOME/gsh, and StateDir is $XDG_STATE_HOME/gsh.
	ConfigDir, StateDir string
	// Temp lists the temp folders that exist.
	Temp []string
}

// CurrentUser locates the user's folders from env.
func CurrentUser(env environ.List) (User, error) {
	home := env.Get("HOME")
	if !filepath.IsAbs(home) {
		account, err := user.Current()
		if err != nil || !filepath.IsAbs(account.HomeDir) {
			return User{}, errors.New("cannot find the home directory: set HOME to an absolute path")
		}
		home = account.HomeDir
	}
	home = fsys.RealPath(home)
	xdg := func(name, fallback string) string {
		return fsys.RealPath(filepath.Join(env.PathOr(name, filepath.Join(home, fallback)), "gsh"))
	}
	found := User{Home: home, ConfigDir: xdg("XDG_CONFIG_HOME", ".config"), StateDir: xdg("XDG_STATE_HOME", ".local/state")}
	for _, dir := range []string{"/tmp", "/var/tmp", env.Get("TMPDIR"), os.TempDir()} {
		if !filepath.IsAbs(dir) || slices.Contains(found.Temp, dir) {
			continue
		}
		// TMPDIR=$HOME must not make the home directory writable.
		if dir, err := filepath.EvalSymlinks(dir); err == nil && dir != home && dir != "/" && !slices.Contains(found.Temp, dir) {
			found.Temp = append(found.Temp, dir)
		}
	}
	return found, nil
}

// StateOf returns the folder that holds one workspace's log and undo data.
// It may not exist yet.
func (u User) StateOf(w Workspace) string {
	sum := sha256.Sum256([]byte(w.Root))
	return filepath.Join(u.StateDir, "workspaces", hex.EncodeToString(sum[:8]))
}

// CachesOf returns where a workspace's commands keep their tools' caches: as
// layers over the user's own, or else in a spare folder. What a read-only call
// leaves in a cache must not run in one that can write.
func (u User) CachesOf(w Workspace, readOnly bool) (layers, spare string) {
	store := filepath.Join(u.StateOf(w), "caches")
	if readOnly {
		store += "-read-only"
	}
	return filepath.Join(store, "layers"), filepath.Join(store, "spare")
}
