package profile

import (
	"os"

	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/sys/account"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// Launched is a program that `gsh launch` runs. Its hosts and variables come in Input.Grant.
type Launched struct {
	agent.Profile
	// Title tells it from the workspace's other programs, and Program is its real path.
	Title, Program string
	// Wiring is the folder of gsh's own files that it reads.
	Wiring string
}

// addAgent runs before the secrets are hidden.
func (b *builder) addAgent() error {
	a := b.Agent
	if a == nil {
		return nil
	}
	// A keeper of its own gives it a network of its own, and keeps `gsh stop` from it.
	b.Home.Dir, b.Home.Settings, b.Apart = filepath.Join(b.state, "launchers"), b.Home.Settings+"\x00"+a.Title, false
	b.Network.Publish = nil
	for _, dir := range slices.Concat(a.Folders, a.Caches) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	for _, dir := range a.Folders {
		b.allowWriting(dir)
	}
	b.StateFolders, b.Readable, b.Shells = a.Folders, append(b.Readable, a.Wiring), b.shells()
	b.opened = slices.Concat(b.opened, a.Folders, a.Logins)
	for _, file := range a.Settings {
		b.opened = append(b.opened, fsys.RealPath(file.Path))
	}
	if b.CacheLayers != "" {
		b.CacheLayers = filepath.Join(b.CacheLayers, "launched")
	}
	for _, dir := range a.Caches {
		b.Caches = append(b.Caches, sandbox.Cache{Path: dir})
	}
	return nil
}

// protectAgent keeps the agent from changing what it would run or obey outside.
func (b *builder) protectAgent() {
	a := b.Agent
	if a == nil {
		return
	}
	paths := slices.Clone(a.Protected)
	for _, file := range a.Settings {
		paths = append(paths, file.Path)
	}
	// Under Landlock a protected file would cost the whole of a temp folder.
	if fsys.WithinAny(a.Program, a.Folders) || b.Workspace.Contains(a.Program) {
		paths = append(paths, a.Program)
	}
	for _, path := range paths {
		if b.writable(path) && !slices.Contains(b.Protected, path) && !slices.Contains(b.Guarded, path) {
			b.protectPath(path)
		}
	}
	b.guard(a.Program)
}

// shells returns the files that a program may take for its shell.
func (b *builder) shells() (files []string) {
	candidates := []string{b.Env.Get("SHELL"), account.Own().Shell}
	for _, dir := range append(filepath.SplitList(b.Env.Get("PATH")), "/bin", "/usr/bin", "/usr/local/bin") {
		candidates = append(candidates, dir+"/bash", dir+"/sh")
	}
	isShell := func(path string) bool {
		name := strings.TrimRight(strings.TrimSuffix(filepath.Base(path), "-static"), "0123456789.-")
		return slices.Contains([]string{"bash", "sh", "dash", "ash", "zsh", "ksh", "mksh", "fish"}, name)
	}
	for _, path := range candidates {
		if !filepath.IsAbs(path) || !isShell(path) || !fsys.IsRegular(path) || agent.IsSelf(path) {
			continue
		}
		// BusyBox is many programs besides, so there only the link is covered.
		if target := fsys.RealPath(path); isShell(target) {
			addOnce(&files, target)
		} else {
			addOnce(&files, withRealParent(path))
		}
	}
	return files
}
