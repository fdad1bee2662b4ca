//go:build unix

package monitor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// maxNamed is how many paths one note names.
const maxNamed = 3

// Block is a note on everything that was stopped for one reason.
type Block struct {
	// Finding is the first, with the Needs of all that the note names.
	policy.Finding
	// Chain holds the arguments of the first process to be stopped, after those of its ancestors.
	Chain [][]string
	// Matters is set unless all that was stopped is a tool's own state, which it may do without.
	Matters bool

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

// add reports whether the subject has room to name one more path.
func (b *Block) add(verb, name string) bool {
	if b.verb = cmp.Or(b.verb, verb); b.verb != verb {
		b.verb = "changing"
	}
	if len(b.named) == maxNamed {
		b.more++
		return false
	}
	b.named = append(b.named, name)
	return true
}

// block notes what a ruling has stopped.
func (m *Monitor) block(ruling decide.Ruling, process gate.Process, op gate.Op) {
	for _, finding := range ruling.Commands {
		if !m.call.explained.Add(finding.Reason + finding.Text) {
			continue
		}
		m.call.log.addBlocked(op, finding)
		b := m.blockFor(finding, process)
		b.Matters = b.Matters || !m.isToolsState(finding.Text, process)
		if b.add(ruling.File.Doing, m.shorten(finding.Text)) {
			b.Needs = b.Needs.With(finding.Needs)
			m.flushWhenQuiet()
		}
	}
}

func (m *Monitor) blockFor(finding policy.Finding, process gate.Process) *Block {
	c := m.call
	at := slices.IndexFunc(c.blocks, func(b *Block) bool { return b.Reason == finding.Reason })
	if at < 0 {
		at, c.blocks = len(c.blocks), append(c.blocks, &Block{Finding: finding, Chain: process.Chain()})
	}
	return c.blocks[at]
}

// isWorthANote reports whether the sandbox is really what stops a change, and
// the program is likely to care.
func (m *Monitor) isWorthANote(change gate.Change, ruling decide.Ruling) bool {
	file := change.File
	if ruling.Text != file.Path {
		file = change.From
	}
	if isProbe(file.Path) || isCondaProbe(change, file.Path) || isIndexRefresh(change, file.Path) {
		return false
	}
	if m.call.explained.Has(ruling.Reason+file.Path) || !ruling.File.Hidden && fsys.WithinAny(file.Path, m.config.LayeredCaches) {
		return false
	}
	existing := file.Path
	if file.Kind != gate.Regular {
		existing = filepath.Dir(existing)
	}
	// The process may have a private mount there, or be in a sandbox of its own.
	seen := change.Process.View(existing)
	return unix.Access(seen, unix.W_OK) == unix.EROFS || fsys.SameFile(seen, existing)
}

// isToolsState reports whether a path lies where programs keep their settings,
// logs and telemetry, and the process was not told to write it.
func (m *Monitor) isToolsState(path string, process gate.Process) bool {
	home := m.config.User.Home
	isState := strings.HasPrefix(path, home+"/.") || fsys.WithinAny(path, []string{home + "/Library", "/var/log", "/var/cache", "/var/run", "/run"})
	names := func(arg string) bool { return strings.Contains(arg, filepath.Base(path)) }
	return isState && !m.config.Workspace.Contains(path) && !slices.ContainsFunc(process.Args(), names)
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
		"/.lesshs", "/lesshs", "/.viminfo/", "/.viminfo.tmp/", "/.wget-hsts/", "/.pyenv-shim/", "/.rbenv-shim/",
	} {
		if strings.Contains(path+"/", part) {
			return true
		}
	}
	// Go's telemetry, rustup and others make their folders before anything else.
	for _, standard := range [...]string{"/.config", "/.config/go", "/.cache", "/.local", "/.local/state", "/.rustup"} {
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

// isIndexRefresh recognises a git command that only reads, and would save the
// file times that it has looked up if it could.
func isIndexRefresh(change gate.Change, path string) bool {
	if filepath.Base(path) != "index.lock" || !git.IsProgram(change.Process.Program()) {
		return false
	}
	args := change.Process.Args()
	words := git.ReadCommandLine(args[min(1, len(args)):]).Words
	return len(words) > 0 && slices.Contains([]string{"status", "diff", "describe"}, words[0])
}
