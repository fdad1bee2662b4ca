//go:build unix

package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/internal/profile"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// Programs look for many things that they can do without. So what a call has
// missed in the sandbox is told only when the call fails.

// noteSought must run before the call's sandbox is released.
func (g *guard) noteSought(c *call, status int) {
	if status != 0 && g.process != nil {
		sought := g.process.Sought(c.started)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.sought = append(c.sought, sought...)
	}
}

// noteClosedSocket remembers a socket of the host's that a process could not reach.
func (c *call) noteClosedSocket(path string) {
	const most = 3
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.closedSockets) < most && !slices.Contains(c.closedSockets, path) {
		c.closedSockets = append(c.closedSockets, path)
	}
}

// ifItFails puts off the note on a host that was probably only reported to.
func (c *call) ifItFails(host string, explain func()) {
	const most = 2
	first := c.tell("put off\x00" + host)
	c.mu.Lock()
	defer c.mu.Unlock()
	if first && len(c.putOff) < most {
		c.putOff = append(c.putOff, explain)
	}
}

// explainMissed names the hidden files and the sockets that a failed call tried,
// unless it has been given a likelier cause.
func (g *guard) explainMissed(c *call, status int) {
	// A pipe into tail hides a failure's status, but not its words.
	if status == 0 && !g.outputComplains("no such file", "enoent", "connect") {
		return
	}
	g.noteSought(c, status)
	c.mu.Lock()
	files, sockets, putOff := slices.Clone(c.sought), c.closedSockets, c.putOff
	explained := c.refusal != nil || c.told["offer"]
	c.mu.Unlock()
	if explained {
		return
	}
	for _, explain := range putOff {
		if status != 0 {
			explain()
		}
	}
	if len(sockets) > 0 {
		g.offerMissed(c, decide.MissedSockets(g.shortNames(sockets)), sockets)
	}
	var dotenvs, others, blanked []string
	files = append(files, g.hiddenInOutput()...)
	slices.Sort(files)
	for _, path := range slices.Compact(files) {
		if !sensitive.IsEnvFile(filepath.Base(path)) {
			others = append(others, path)
		} else if names := profile.BlankedIn(path); len(names) > 0 {
			dotenvs, blanked = append(dotenvs, path), append(blanked, names...)
		}
	}
	if len(dotenvs) > 0 {
		g.offerMissed(c, decide.MissedFiles(g.shortNames(dotenvs), blanked), dotenvs)
	}
	if len(others) > 0 {
		g.offerMissed(c, decide.MissedFiles(g.shortNames(others), nil), others)
	}
}

func (g *guard) shortNames(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = g.here.Workspace.Short(path, g.here.User.Home)
	}
	return strings.Join(names, ", ")
}

// offerMissed shortens its note to a line when it has been given before, as in a loop of failing tests.
func (g *guard) offerMissed(c *call, finding policy.Finding, paths []string) {
	record := g.record(c, audit.Blocked)
	record.Op, record.Path, record.Rule, record.Reason = "read", paths[0], finding.Rule, finding.Reason
	g.note(record)
	closing := g.requestForOrigin(c, c.likeliestCause(), finding.Rule, finding.Reason, policy.Grant{Read: paths})
	if g.here.Session.Once("missed\x00" + finding.Text) {
		g.sayBlocked(finding, closing)
	} else {
		g.warn("%s was blocked again, which may not be why the call failed. %s", finding.Text, closing)
	}
}

// likeliestCause returns the call's last command that does more than show text, as its own ancestor.
func (c *call) likeliestCause() [][]string {
	filters := strings.Fields("head tail grep rg cat tee sort uniq wc cut tr sed awk jq less ls sleep rm true false echo")
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, command := range slices.Backward(c.commands) {
		if len(command.Args) > 0 && !slices.Contains(filters, filepath.Base(command.Args[0])) {
			return [][]string{command.Args}
		}
	}
	return nil
}

// lastOutput returns "" when the caller has stopped reading, since the relay then waits for it.
func (g *guard) lastOutput() string {
	var last string
	if g.output == nil || !g.toCaller(func() { last = g.output.Last() }) {
		return ""
	}
	return last
}

// hiddenInOutput returns the hidden files that the end of the call's output names.
// A hidden folder keeps no trace of a look inside, but programs say what they missed.
func (g *guard) hiddenInOutput() (paths []string) {
	const most = 3
	isBreak := func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`:,;()[]<>=‘’", r) }
	for _, word := range strings.FieldsFunc(g.lastOutput(), isBreak) {
		path := filepath.Clean(fsys.ExpandHome(strings.TrimRight(word, "."), g.here.User.Home))
		if len(paths) == most || !fsys.WithinAny(path, g.profile.Hidden) || fsys.Within(path, g.here.User.StateDir) || g.profile.Access(path) != sandbox.Hidden {
			continue
		}
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// didWithout reports whether a call has succeeded, with no complaint about a file that it could not write.
func (g *guard) didWithout(c *call) bool {
	return c.succeeded.Load() && g.output != nil && !g.outputComplains("read-only file", "erofs")
}

// outputComplains reports whether the end of the output speaks of a refusal, or has other words.
func (g *guard) outputComplains(words ...string) bool {
	output := strings.ToLower(g.lastOutput())
	return slices.ContainsFunc(append(words, "permission denied", "eacces", "not permitted"), func(word string) bool { return strings.Contains(output, word) })
}
