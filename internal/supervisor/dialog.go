//go:build unix

package supervisor

import (
	"os"
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/approval"
	"gsh/internal/decide"
	"gsh/internal/profile"
	"gsh/internal/site"
	"gsh/internal/steering"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/policy"
)

// An agent that can ask its user does so for gsh, before the call starts. The
// hook files the request and issues a ticket; the call that comes redeems it.

// hadTerminal marks a session in which a call was given a terminal.
const hadTerminal = "terminal"

// hasDialog reports whether questions go to an agent's own screen.
func hasDialog(name agent.Name, here *site.Site) bool {
	return name.HasDialog(here.Env, func() bool { return here.Session.Seen(hadTerminal) })
}

// answerCommand is the hook's answer for the shell tool. steered is its answer when nobody need be asked.
func answerCommand(here *site.Site, event agent.Event, self string, steered []byte) HookAnswer {
	command, _ := event.Command()
	if _, token := agent.CutYes(command); token != "" {
		return HookAnswer{Refusal: steering.Note{
			Headline: "denied", Subject: command, Why: "it holds the comment in which gsh carries the user's yes", Instead: "leave that comment out",
		}.String()}
	}
	if question := askInDialog(here, event, self); question != nil {
		return HookAnswer{Output: question}
	}
	return HookAnswer{Output: steered}
}

// askInDialog returns the hook's answer for a command that needs the person, or
// nil. Whatever fails here is left for the call itself to meet and report.
func askInDialog(here *site.Site, event agent.Event, self string) []byte {
	command, isShell := event.Command()
	if !isShell || !hasDialog(event.Agent, here) || here.Configure() != nil {
		return nil
	}
	r, err := newReferee(here, here.Setting(), noStderr)
	if err != nil || r.approvals.Watched() {
		return nil
	}
	c := &call{id: newCallID(), dir: here.Dir, command: command}
	r.caller, r.approvals.OnFiled = event.Agent, nil
	r.call.Store(c)

	entry, scope := r.requestToConfirm(c)
	if entry != nil {
		c.command = ": " + strings.TrimSpace(command) // the yes is all that it does
	} else if entry = r.requestOfLine(c); entry == nil {
		return nil
	}
	scopes := []approval.Scope{scope}
	if scope == "" {
		if scopes[0] = entry.PlainScope(); event.Agent.OffersChoices() && len(entry.Writes) == 0 {
			scopes = entry.Scopes()
		}
	}
	tokens, err := r.approvals.Issue(entry.ID, r.request(c, nil), scopes, endingsOf(event))
	if err != nil {
		return nil
	}
	choices := make([]agent.Choice, len(scopes))
	for i, token := range tokens {
		choices[i] = agent.Choice{Label: "Yes, " + entry.Reach(scopes[i]), Command: event.Routed(self, agent.WithYes(c.command, token))}
	}
	if event.Agent.OffersChoices() {
		command = "" // such a dialog shows only the question
	}
	answer, _ := event.Ask(entry.Question(scopes, command), choices) // only strings
	return answer
}

func endingsOf(event agent.Event) (endings []approval.Ending) {
	files, over := event.Transcripts()
	for _, file := range files {
		ending := approval.Ending{File: file, Text: over}
		if info, err := os.Stat(file); err == nil {
			ending.Offset = info.Size()
		}
		endings = append(endings, ending)
	}
	return endings
}

// requestToConfirm recognises `gsh approve ID [--SCOPE]` for one of the session's own requests.
func (r *referee) requestToConfirm(c *call) (*approval.Entry, approval.Scope) {
	words := strings.Fields(c.command)
	if len(words) < 3 || len(words) > 4 || words[0] != "gsh" || words[1] != "approve" || strings.Contains(strings.TrimSpace(c.command), "\n") {
		return nil, ""
	}
	waiting, _ := r.approvals.WaitingFor(r.request(c, nil))
	for _, entry := range waiting {
		if len(words) == 3 && words[2] == entry.ID {
			return entry, ""
		}
		for _, scope := range entry.Scopes() {
			if flag := "--" + string(scope); slices.Contains(words[2:], entry.ID) && slices.Contains(words[2:], flag) {
				return entry, scope
			}
		}
	}
	return nil, ""
}

// requestOfLine returns what the line is about to ask, or else what it turned out to need on an earlier try.
func (r *referee) requestOfLine(c *call) *approval.Entry {
	line := policy.Line{Source: c.command, Dir: c.dir, Env: profile.Visible(r.here.Config.Sandbox, r.here.Env)}
	approvals := lookahead{ledger{r, c}}
	ruling := r.decider.Load().Decide(decide.Line{Line: line}, decide.Call{Approvals: approvals})
	if ruling.Verdict == policy.Deny {
		return nil
	}
	waiting, _ := r.approvals.WaitingFor(r.request(c, nil))
	// A no in the dialog stops the whole command, which may well do without. So an earlier need is shown once.
	waiting = slices.DeleteFunc(waiting, func(e *approval.Entry) bool {
		return e.Command != c.command || e.Dir != c.dir || len(e.Writes) > 0 || len(ruling.Questions) == 0 && r.approvals.WasOffered(e.ID)
	})
	for _, earlier := range slices.Backward(waiting) {
		if earlier.Holds(r.request(c, ruling.Questions)) {
			return earlier
		}
	}
	if len(ruling.Questions) == 0 {
		return nil
	}
	c.foreseen = ruling.Foreseen
	approvals.Claim(c.foreseen)
	entry, _ := r.approvals.Propose(r.request(c, approvals.withForeseen(ruling.Questions)))
	return entry
}

// lookahead is a ledger that spends nothing, for a call that has yet to start.
type lookahead struct{ ledger }

func (l lookahead) Claim(findings []policy.Finding) {
	l.c.approved = append(l.c.approved, l.approvals.Covered(l.request(l.c, findings))...)
}

// leaveToDialog returns the hook's answer for a file tool that needs the person,
// or nil. The ruling then lets the tool pass, since the agent runs it only after a yes.
func (h agentHook) leaveToDialog(c *call, event agent.Event, ruling *decide.Ruling) []byte {
	if ruling.Verdict != policy.Ask || !hasDialog(h.caller, h.here) || h.approvals.Watched() {
		return nil
	}
	var lines []string
	for _, question := range ruling.Questions {
		lines = append(lines, safetext.Line("gsh: "+question.Text+": "+question.Reason+" (rule "+question.Rule+")"))
		h.note(h.findingRecord(c, audit.Verdict, question))
	}
	answer, err := event.Ask(strings.Join(lines, "\n"), []agent.Choice{{Label: "Yes, this once"}})
	if err == nil {
		ruling.Verdict = policy.Allow
	}
	return answer
}

// takeYes approves the request whose ticket a call's command carries.
func (g *guard) takeYes(c *call, token string) error {
	if g.caller == agent.Gemini && term.IsTerminal(os.Stdin) {
		g.here.Session.Once(hadTerminal)
	}
	if token == "" || g.decider.Load().Preview {
		return nil
	}
	entry, err := g.approvals.Redeem(token, g.request(c, nil), approval.Person(string(g.caller)+"'s dialog"))
	switch {
	case err != nil:
		g.warn("%v", err)
	case entry.Command != c.command:
		g.say("gsh: the user has approved " + entry.ID + " " + safetext.Line(entry.Reach(entry.Scope)) + ". " + entry.NextStep() + "\n")
	}
	// The sandbox has yet to be built, and is to have what the yes gave.
	if err := g.here.Configure(); err != nil {
		return err
	}
	g.amend(func(setting *decide.Setting) { setting.Standing = g.here.Setting().Standing })
	return nil
}
