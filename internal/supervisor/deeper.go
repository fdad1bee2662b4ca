//go:build unix

package supervisor

import (
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// A running sandbox cannot be widened. So when a process deep in a script lacks
// a path, the request is for the next time: for the folder around the path, or
// else on behalf of the command that the shell started.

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
		if decide.IsAmong(started.Args, ancestors) {
			return started, true
		}
	}
	if len(c.commands) == 0 {
		return command, false
	}
	return c.commands[len(c.commands)-1], true
}

// requestForOrigin files the request, and returns the steering text's last line.
func (r *referee) requestForOrigin(c *call, ancestors [][]string, rule, reason string, needs policy.Grant) string {
	request, folders := r.request(c, nil), needs.Dirs
	command, found := c.origin(ancestors)
	if needs.Dirs = nil; needs.Widens() && found {
		wanting := command.Wanting(needs, rule, reason)
		wanting.Editable = r.decider.Load().Rules.IsEditable(command)
		request.Findings, request.For = append(request.Findings, wanting), &command
	}
	if len(folders) > 0 {
		request.Findings = append(request.Findings, decide.FolderRequest(folders, rule, reason))
	}
	if len(request.Findings) == 0 {
		return "If it is needed, ask the user to run the command."
	}
	return r.file(request)
}

// refuseForOrigin explains a process that was stopped because no yes could help
// it now, and files the request for the command that started it.
func (r *referee) refuseForOrigin(c *call, finding policy.Finding, ancestors [][]string) {
	if !c.tell("refused\x00" + finding.Key) {
		return
	}
	r.note(r.findingRecord(c, audit.Verdict, finding))
	c.noteRefusal(finding)
	coversSecret := func(unmet policy.Finding) bool { return fsys.WithinAny(finding.Needs.Read[0], unmet.Needs.Read) }
	if len(finding.Needs.Write) == 0 && slices.ContainsFunc(c.unmetSoFar(), coversSecret) {
		return // offerGrants names the tool's own grant
	}
	c.tell("offer")
	finding.Text, finding.Instead = finding.Text+", under "+quoteWords(ancestors[0]), strings.ReplaceAll(finding.Instead, "`", "")
	r.sayBlocked(finding, r.requestForOrigin(c, ancestors, finding.Rule, finding.Reason, finding.Needs))
}

// scriptedTool is a process in a script that ran without its ready-made grant.
type scriptedTool struct {
	finding   policy.Finding
	ancestors [][]string
}

// offerToScript tells of a grant that a script's tool ran without. Scripts
// probe for tools that they can do without, so a session hears of it only at
// the first call that succeeds, and at the first that fails for each request.
func (r *referee) offerToScript(c *call, failed bool) {
	script := c.unmetInScript.Load()
	if script == nil || !c.tell("offer") {
		return
	}
	key := "unmet\x00" + quoteWords(script.ancestors[0]) + "\x00" + script.finding.Rule
	if !failed && !r.here.Session.Once(key) {
		return
	}
	// Once a yes is spent the request has a new id, which the closing line holds.
	if note, closing := r.requestForScript(c, script); !failed || r.here.Session.Once(key+"\x00"+closing) {
		r.sayBlocked(note, closing)
	}
}

// requestForScript files the request, and returns the note and its last line.
func (r *referee) requestForScript(c *call, script *scriptedTool) (note policy.Finding, closing string) {
	tool := script.finding
	const instead = "run it as a command of its own, or carry on if the script did its job without"
	return ranWithout(tool.Text+", under "+quoteWords(script.ancestors[0]), tool.Needs.Local(), instead),
		r.requestForOrigin(c, script.ancestors, tool.Rule, "it runs "+tool.Text+", which needs this", tool.Needs)
}
