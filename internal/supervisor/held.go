//go:build unix

package supervisor

import (
	"cmp"
	"context"
	"fmt"

	"gsh/internal/approval"
	"gsh/internal/decide"
	"gsh/internal/draft"
	"gsh/internal/steering"
	"gsh/internal/wire"
	"gsh/policy"
)

// settleHeld asks about the changes to protected files that a call has left
// waiting. Its programs believe that they made them, so a call that would
// otherwise succeed ends as refused if the files stay unwritten.
func (g *guard) settleHeld(c *call, status int) int {
	if g.gate.monitor == nil {
		return status
	}
	held := g.gate.monitor.TakeHeld()
	if len(held.Changes) == 0 {
		return status
	}
	question := decide.QuestionOn(held.Subject, held.Changes)
	closing, written := g.askToWrite(c, question, held.Changes)
	if written {
		return status
	}
	c.noteRefusal(question)
	g.say(steering.Note{
		Headline: "needs approval", Subject: held.Subject, Why: question.Reason, Rule: question.Rule,
		Closing: []string{fmt.Sprintf("That is held back. All else ran, and ended with status %d.", status), closing},
	}.String())
	return cmp.Or(status, wire.StatusRefused)
}

// askToWrite returns the note's last line, unless the changes are made.
func (g *guard) askToWrite(c *call, question policy.Finding, changes []draft.Change) (closing string, written bool) {
	var asGrant policy.Finding
	for _, change := range changes {
		asGrant.Needs.Write = append(asGrant.Needs.Write, change.Path)
	}
	if key := g.decider.Load().LockOn(asGrant); key != "" {
		return "The administrator has locked " + key + ", so this cannot be approved.", false
	}
	defer c.clock.Load().pause()()
	c.asksAtEnd.Store(true)
	request := g.request(c, []policy.Finding{question})
	request.Writes = changes
	var answer approval.Answer
	var err error
	if g.here.Person && g.terminal != nil {
		answer, err = g.promptPerson(request)
	} else {
		answer, err = g.approvals.Ask(context.Background(), request)
	}
	if err == nil && answer.Approved {
		ledger{g.referee, c}.add(request.Findings, answer.By)
		err = draft.Apply(changes...) // the yes may be an earlier one, to the very same changes
	}
	switch {
	case err != nil:
		return fmt.Sprintf("It could not be written: %v", err), false
	case answer.Waiting:
		return "To go ahead, " + g.howToApprove(c, answer.ID) + ". The yes writes it, with no need to repeat the command.", false
	case answer.Say != "":
		return "The user said no: " + answer.Say, false
	}
	return "The user said no. " + steering.NoOtherRoute, answer.Approved
}
