//go:build unix

package supervisor

import (
	"path/filepath"
	"slices"

	"gsh/internal/workspace"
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
		return slices.ContainsFunc(f.Needs.Read, func(dir string) bool { return workspace.Within(needs.Read[0], dir) })
	})
}
