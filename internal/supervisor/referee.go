//go:build unix

package supervisor

import (
	"context"
	"sync"
	"sync/atomic"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/approval"
	"gsh/internal/decide"
	"gsh/internal/site"
	"gsh/policy"
)

// referee carries out the decider's rulings: it asks the person what they leave
// open, and words and logs refusals. It decides nothing itself.
type referee struct {
	reporter
	decider   atomic.Pointer[decide.Decider]
	approvals *approval.Store
	// terminal is nil unless the launched process has been given the terminal.
	terminal *terminal
	// asking lets one question at a time reach the person.
	asking sync.Mutex
	// onWaived is told of the questions that a preview lets pass.
	onWaived func([]policy.Finding)
}

func newReferee(here *site.Site, setting decide.Setting, stderr int) (*referee, error) {
	r := &referee{reporter: reporter{here: here, caller: agent.Calling(here.Env), stderr: stderr}, approvals: approval.Open(here.User)}
	r.approvals.OnFiled = r.notify
	r.decider.Store(decide.New(setting))
	return r, r.openLog()
}

// amend replaces the decider with one for a changed setting.
func (r *referee) amend(change func(*decide.Setting)) {
	setting := r.decider.Load().Setting
	change(&setting)
	r.decider.Store(decide.New(setting))
}

func (r *referee) decide(c *call, action decide.Action, author decide.Author) decide.Ruling {
	return r.decider.Load().Decide(action, decide.Call{Author: author, Approvals: ledger{r, c}})
}

// moment is when a ruling is made, which sets what a refusal does.
type moment int

const (
	beforeRunning moment = iota // checkpoint 1
	whileRunning                // checkpoints 2 and 3
	midway                      // a running program's change to a file
	inStartupFile               // nobody is asked, and refusals are only logged
)

func momentOf(author decide.Author) moment {
	if author == decide.Caller {
		return whileRunning
	}
	return inStartupFile
}

// outcome is the end of a ruling, after any question to the person.
type outcome struct {
	allowed bool
	// notice is steering text that the supervisor could not show itself.
	notice string
	// skipped is a refusal at start-up, which fails only the one command.
	skipped bool
}

// settle turns a ruling into a yes or a no. chain lists the programs that
// led to the command, when the gate found it.
func (r *referee) settle(c *call, ruling decide.Ruling, when moment, chain ...string) outcome {
	steer := policy.Steer{Ran: when != beforeRunning && c.ran.Load(), Midway: when == midway, Chain: chain}
	switch {
	case ruling.Verdict == policy.Deny:
		return r.refuse(c, ruling.Finding, when, steer)
	case ruling.Verdict == policy.Ask && when == inStartupFile:
		return r.refuse(c, ruling.Questions[0], when, steer)
	case ruling.Verdict == policy.Ask:
		if refused := r.ask(c, ruling.Questions, &steer); refused != nil {
			return r.refuse(c, *refused, when, steer)
		}
	case len(ruling.Waived) > 0:
		r.onWaived(ruling.Waived)
	}
	result := outcome{allowed: true}
	if when == whileRunning {
		c.clock.Load().extend(ruling.Timeout)
		for _, warning := range ruling.Warnings {
			result.notice += r.warnOnce(warning)
		}
	}
	return result
}

// ask puts questions to the person, and returns one that did not get a yes.
func (r *referee) ask(c *call, questions []policy.Finding, steer *policy.Steer) *policy.Finding {
	// A person's time is not the call's.
	defer c.clock.Load().pause()()
	r.asking.Lock()
	defer r.asking.Unlock()
	// Another process of the call may have asked the same meanwhile.
	if questions = decide.Unanswered(questions, ledger{r, c}); len(questions) == 0 {
		return nil
	}
	if !r.here.Person { // who is asked when the need arises
		questions = ledger{r, c}.withForeseen(questions)
	}
	var answer approval.Answer
	var err error
	if request := r.request(c, questions); r.here.Person {
		answer, err = r.promptPerson(request)
	} else {
		answer, err = r.approvals.Ask(context.Background(), request)
	}
	switch {
	case err != nil:
		r.warn("cannot ask for approval: %v", err)
	case answer.Approved:
		ledger{r, c}.add(questions, answer.By)
		for _, question := range questions {
			ledger{r, c}.open(decide.Opens(question))
		}
		return nil
	case answer.Waiting:
		steer.RequestID, steer.Way = answer.ID, r.wayForward(c, answer.ID)
	}
	steer.Answer = answer.Say
	return &questions[0]
}

func (r *referee) request(c *call, findings []policy.Finding) approval.Request {
	request := r.here.Request(c.command)
	request.Dir, request.Agent, request.Findings = c.dir, string(r.caller), findings
	return request
}

func (r *referee) refuse(c *call, finding policy.Finding, when moment, steer policy.Steer) outcome {
	if when != beforeRunning {
		record := r.findingRecord(c, audit.Verdict, finding)
		record.Request = steer.RequestID
		r.note(record)
	}
	if when == inStartupFile {
		return outcome{skipped: true}
	}
	c.noteRefusal(finding)
	// A search of PATH or a retry loop meets the same refusal many times.
	if first := c.tell("refused\x00" + finding.Key); !first && len(steer.Chain) > 0 {
		return outcome{}
	}
	if !r.here.Person {
		// After a yes the request has a new id, and the count starts again.
		steer.Repeats = r.here.Session.Refused(finding.Rule + "\x00" + finding.Key + "\x00" + steer.RequestID)
	}
	return outcome{notice: r.say(finding.Steering(steer))}
}
