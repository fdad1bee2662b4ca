//go:build unix

package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// maxNamed is how many paths one note names.
const maxNamed = 3

// Block is a note on everything that was stopped for one reason.
type Block struct {
	Rule, Why, Instead string
	// Grant lists the paths that a write grant would have to cover. It is
	// empty when no grant would help.
	Grant []string
	// Chain holds the arguments of the first process to be stopped, after those of its ancestors.
	Chain [][]string

	verb  string
	named []string
	more  int
}

// Subject says what was stopped.
func (b Block) Subject() string {
	subject := b.verb + " " + strings.Join(b.named, ", ")
	if b.more > 0 {
		subject += fmt.Sprintf(" and %d more", b.more)
	}
	return subject
}

type cause struct {
	rule, reason, instead string
	// verb replaces the operation's own, and grantable says that a write grant lifts the block.
	verb      string
	grantable bool
}

var (
	outside = cause{rule: "outside-workspace", grantable: true,
		reason:  "the sandbox keeps everything outside the workspace read-only",
		instead: "write inside the workspace, or in a temp folder"}
	unlisted = cause{rule: "allow-list", grantable: true,
		reason:  "with filesystem_mode = \"allow-list\", only allowed_mounts are writable",
		instead: "write to a folder that `gsh sandbox` lists as writable"}
	readOnly = cause{rule: "read-only",
		reason:  "gsh is in read-only mode, where only temp folders are writable",
		instead: "write to a temp folder, or describe the change to the user"}
	protected = cause{rule: "protected-path", grantable: true,
		reason:  "programs outside the sandbox run or obey what is there, so it is protected",
		instead: "show the user the change, and let them make it"}
	secret = cause{rule: "secret",
		reason:  "it is hidden from the sandbox, because it holds secrets or gsh's own state",
		instead: "tell the user what to change in it"}
	repository = cause{rule: "git-folder",
		reason:  "it is part of the repository's history, which undo does not save and only git may change",
		instead: "use git commands, and leave .git out of searches and clean-ups"}
	standIn = cause{rule: "secret-stand-in", verb: "copying or committing",
		reason:  "inside the sandbox it is a stand-in with blank values, not the real file",
		instead: "leave it out and list it in .gitignore; if it must be copied, ask the user to"}
	switching = cause{rule: "protected-path", verb: "letting git rewrite", grantable: true,
		reason:  "it is protected, and git would stop half way through; nothing was changed",
		instead: "read that revision with git show or git diff, or ask the user to run this command"}
)

func verbOf(op gate.Op) string {
	switch op {
	case gate.Create, gate.Mkdir, gate.Link:
		return "creating"
	case gate.Remove:
		return "removing"
	case gate.Chmod, gate.Rename, gate.Exchange:
		return "changing"
	}
	return "writing"
}

func (m *Monitor) block(why cause, process gate.Process, op gate.Op, path string) {
	c := m.call
	if !c.explained.Add(why.reason + path) {
		return
	}
	c.log.addBlocked(op.String(), path, why)
	verb := why.verb
	if verb == "" {
		verb = verbOf(op)
	}
	at := slices.IndexFunc(c.blocks, func(b *Block) bool { return b.Why == why.reason })
	if at < 0 {
		at, c.blocks = len(c.blocks), append(c.blocks, &Block{Rule: why.rule, Why: why.reason, Instead: why.instead, Chain: process.Chain(), verb: verb})
	}
	b := c.blocks[at]
	if b.verb != verb {
		b.verb = "changing"
	}
	if len(b.named) == maxNamed {
		b.more++
		return
	}
	if b.named = append(b.named, m.shorten(path)); why.grantable {
		b.Grant = append(b.Grant, path)
		// An entry is made, replaced or removed through the folder that holds it.
		parent := filepath.Dir(path)
		for unix.Access(parent, unix.F_OK) != nil && parent != "/" {
			parent = filepath.Dir(parent)
		}
		inPlace := op == gate.Write || op == gate.Truncate || op == gate.Chmod
		if !inPlace && !slices.Contains(b.Grant, parent) && m.config.Profile.Access(parent) != sandbox.Writable {
			b.Grant = append(b.Grant, parent)
		}
	}
	m.flushWhenQuiet()
}

// noteOutside notes a change outside the writable folders, if the sandbox is
// what stops it and the program is likely to care.
func (m *Monitor) noteOutside(change gate.Change, file gate.File, access sandbox.Access) {
	if isProbe(file.Path) || isCondaProbe(change, file.Path) || isIndexRefresh(change, file.Path) {
		return
	}
	if m.call.blocks != nil && m.call.explained.Has(m.whyReadOnly().reason+file.Path) {
		return
	}
	inLayer := func(cache string) bool { return fsys.Within(file.Path, cache) }
	if access != sandbox.Hidden && slices.ContainsFunc(m.config.LayeredCaches, inLayer) {
		return
	}
	existing := file.Path
	if file.Kind != gate.Regular {
		existing = filepath.Dir(existing)
	}
	// The process may have a private mount there, or be in a sandbox of its own.
	seen := change.Process.View(existing)
	if unix.Access(seen, unix.W_OK) != unix.EROFS && !sameFile(seen, existing) {
		return
	}
	if access == sandbox.Hidden {
		m.block(secret, change.Process, change.Op, file.Path)
	} else {
		m.block(m.whyReadOnly(), change.Process, change.Op, file.Path)
	}
}

func (m *Monitor) whyReadOnly() cause {
	switch {
	case m.config.ReadOnly:
		return readOnly
	case m.config.AllowList:
		return unlisted
	}
	return outside
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, err2 := os.Stat(b)
	return err == nil && err2 == nil && os.SameFile(first, second)
}

// isProbe recognises the caches, histories and kernel settings that programs
// try to write and do without.
func isProbe(path string) bool {
	for _, dir := range [...]string{"/dev", "/proc", "/sys", "/var/cache/fontconfig", "/var/cache/man", "/var/run/utmp", "/run/utmp", "/var/log/wtmp"} {
		if fsys.Within(path, dir) {
			return true
		}
	}
	for _, part := range [...]string{
		"/__pycache__/", "/go/telemetry/", "/configstore/", "/.cache/fontconfig/", "/.npm/_logs/", "/_update-notifier-last-checked/",
		"/.lesshst/", "/.viminfo/", "/.viminfo.tmp/", "/.wget-hsts/", "/.pyenv-shim/", "/.rbenv-shim/",
	} {
		if strings.Contains(path+"/", part) {
			return true
		}
	}
	// Go's telemetry, rustup and others make their folders before anything else.
	for _, standard := range [...]string{"/.config", "/.cache", "/.local", "/.local/share", "/.local/state", "/.rustup"} {
		if strings.HasSuffix(path, standard) {
			return true
		}
	}
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") && strings.Contains(name, "_history") || strings.HasPrefix(name, "accesstest_deleteme_")
}

// isCondaProbe recognises how conda, even to activate an environment, asks
// whether it could install there.
func isCondaProbe(change gate.Change, path string) bool {
	isMarker := func(name string) bool { return strings.HasSuffix(path, name) }
	installs := func(word string) bool {
		return slices.Contains([]string{"install", "create", "update", "upgrade", "remove", "uninstall"}, word)
	}
	return slices.ContainsFunc([]string{"/conda-meta/history", "/pkgs/urls.txt", "/.conda_envs_dir_test"}, isMarker) &&
		!slices.ContainsFunc(change.Process.Args(), installs)
}
