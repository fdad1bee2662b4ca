package profile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/config"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
)

func (b *builder) addWritable() {
	mode := b.box.FilesystemMode
	if mode == config.FilesystemOff && !b.readOnly() {
		b.Writable = []string{"/"}
	}
	if mode != config.AllowList {
		b.Writable = append(b.Writable, b.User.Temp...)
	}
	// What is read-only stays so when it happens to lie in a temp folder.
	if home := b.User.Home; (mode != config.FilesystemOff || b.readOnly()) && b.writable(home) && !b.Workspace.Contains(home) {
		b.Readable = append(b.Readable, home)
	}
	if b.readOnly() {
		b.Readable = append(b.Readable, b.Workspace.Roots()...)
		return
	}
	for _, path := range b.box.AllowedMounts {
		b.allowWriting(fsys.RealPath(path))
	}
	if mode == config.AllowList {
		return
	}
	for _, root := range b.Workspace.Roots() {
		// A mount of its own would keep `git worktree move` from moving it.
		if !slices.Contains(b.Workspace.Worktrees, root) || !b.writable(root) || b.inProtectedFolder(root) {
			b.allowWriting(root)
		}
	}
	b.addAgentWorktrees()
}

// addAgentWorktrees lets commands add worktrees where agents keep theirs. Only a
// folder that exists can be opened inside a protected one.
func (b *builder) addAgentWorktrees() {
	main := b.mainWorktree()
	if main == "" {
		return
	}
	for _, name := range sensitive.AgentWorktrees {
		path := filepath.Join(main, name)
		if strings.Contains(b.Script, name) && strings.Contains(b.Script, "worktree add") {
			if fsys.RealPath(path) == path && os.MkdirAll(path, 0o777) == nil {
				b.allowWriting(path)
			}
		} else if found, there := b.listings.find(main, name); there && found.target == path {
			b.allowWriting(path)
		}
	}
}

func (b *builder) allowWriting(path string) {
	b.Readable = slices.DeleteFunc(b.Readable, func(readable string) bool { return fsys.Within(readable, path) })
	addOnce(&b.Writable, path)
}

// addWrapperFolders lets Claude Code's start-up call save its shell snapshot,
// which the model's own commands load and so must not change.
func (b *builder) addWrapperFolders() {
	if call := agent.Unwrap(b.Script, b.User.Home, b.Env); call.Agent == agent.Claude && call.Startup && call.Routine {
		dir := fsys.RealPath(filepath.Join(agent.Folder(agent.Claude, b.User.Home, b.Env), "shell-snapshots"))
		if os.MkdirAll(dir, 0o700) == nil {
			b.Writable, b.Apart = append(b.Writable, dir), true
		}
	}
}
