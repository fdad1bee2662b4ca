//go:build unix

package supervisor

import (
	"path/filepath"
	"slices"
	"strconv"

	"gsh/internal/approval"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// A running sandbox cannot be widened. So when a process deep in a script lacks
// a path, the request is for the command that the shell started, which gets the
// path the next time.

// maxStarted is how many of a call's commands are remembered.
const maxStarted = 64

func (c *call) noteStarted(finding policy.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.commands = append(c.commands[max(0, len(c.commands)+1-maxStarted):], finding)
}

// origin returns the command behind a process, given the arguments of its
// ancestors. One that has changed its title, or has yet to start, is taken for the latest.
func (c *call) origin(ancestors [][]string) (command policy.Finding, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, started := range slices.Backward(c.commands) {
		if isAmong(started.Args, ancestors) {
			return started, true
		}
	}
	if len(c.commands) == 0 {
		return command, false
	}
	return c.commands[len(c.commands)-1], true
}

// isAmong reports whether a command is one of a process's ancestors. An
// interpreter named in a #! line comes before the command's words.
func isAmong(words []string, ancestors [][]string) bool {
	return len(words) > 0 && slices.ContainsFunc(ancestors, func(args []string) bool {
		at := len(args) - len(words)
		return at >= 0 && filepath.Base(args[at]) == filepath.Base(words[0]) && slices.Equal(args[at+1:], words[1:])
	})
}

// requestForOrigin files the request, and returns the steering text's last line.
func (s *supervisor) requestForOrigin(c *call, ancestors [][]string, rule, reason string, needs policy.Grant) string {
	command, found := c.origin(ancestors)
	if !found {
		return "If it is needed, ask the user to add the path to allowed_mounts, or to run the command."
	}
	request := s.request(c, []policy.Finding{command.Wanting(needs, rule, reason)})
	request.For = &command
	return s.file(request)
}

// lacksOnlyPaths reports whether a process would be allowed with the paths that it needs.
func (s *supervisor) lacksOnlyPaths(process policy.Process, ancestors [][]string, needs policy.Grant) bool {
	if len(needs.Read)+len(needs.Write) == 0 || s.preview != nil || s.wrapper.leading() {
		return false
	}
	return s.policy.Load().With(needs).Process(process, ancestors).Verdict == policy.Allow
}

// ranWithout reports whether a command of the call lacks a grant that covers the secrets in needs.
func (c *call) ranWithout(needs policy.Grant) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(needs.Write) == 0 && slices.ContainsFunc(c.lacking, func(f policy.Finding) bool {
		return slices.ContainsFunc(f.Needs.Read, func(dir string) bool { return fsys.Within(needs.Read[0], dir) })
	})
}

// unserved is a process in a script that ran without its ready-made grant.
type unserved struct {
	finding   policy.Finding
	ancestors [][]string
}

func (s *supervisor) noteUnserved(c *call, process policy.Process, ancestors [][]string) {
	if c.unserved.Load() != nil || len(ancestors) == 0 || s.preview != nil || s.wrapper.leading() {
		return
	}
	finding, lacks := s.policy.Load().Unserved(process, ancestors)
	if lacks && s.here.Config.LockAgainst(finding.Needs) == "" {
		c.unserved.CompareAndSwap(nil, &unserved{finding, ancestors})
	}
}

// offerToScript tells of a grant that a script's tool ran without. Scripts
// probe for tools that they can do without, so a session hears of it only at
// the first call that succeeds and the first that fails.
func (s *supervisor) offerToScript(c *call, failed bool) {
	script := c.unserved.Load()
	if script == nil || !c.tell("offer") {
		return
	}
	if s.here.Session.Once("unserved\x00" + quoteWords(script.ancestors[0]) + "\x00" + script.finding.Rule + "\x00" + strconv.FormatBool(failed)) {
		s.sayUnserved(c, script)
	}
}

func (s *supervisor) sayUnserved(c *call, script *unserved) {
	tool := script.finding
	s.say(steering("blocked", tool.Text+", under "+quoteWords(script.ancestors[0]),
		"it ran without leave to "+approval.DescribeGrant(tool.Needs.Local()),
		"run it as a command of its own, or carry on if the script did its job without",
		s.requestForOrigin(c, script.ancestors, tool.Rule, "it runs "+tool.Text+", which needs this", tool.Needs)))
}
