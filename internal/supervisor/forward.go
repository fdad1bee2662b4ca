//go:build unix

package supervisor

import (
	"strings"

	"gsh/internal/approval"
	"gsh/internal/config"
)

// wayForward says how a command that waits for a request gets to run.
func (r *referee) wayForward(c *call, id string) string {
	how := r.howToApprove(c, id)
	if r.isInCI() {
		if rules := r.rulesOf(c, id); rules != "" {
			return "add " + rules + " to gsh's configuration. CI is set, so nobody may be there to run `gsh approve " + id + "`."
		}
	}
	return how + ", then repeat the command."
}

// howToApprove says how a request gets its yes, and notes it for the call's records.
func (r *referee) howToApprove(c *call, id string) string {
	c.noteRequest(id)
	approve := "`gsh approve " + id + "`"
	switch {
	case r.here.Person:
		return "run " + approve
	case hasDialog(r.caller, r.here):
		return "run " + approve + " by itself, which asks the user"
	}
	return "ask the user to run " + approve + " in another terminal"
}

func (r *referee) isInCI() bool {
	ci := strings.ToLower(r.here.Env.Get("CI"))
	return ci != "" && ci != "0" && ci != "false" && !r.here.Person && !hasDialog(r.caller, r.here)
}

// rulesOf words, on one line, the rules that a yes for always would add.
func (r *referee) rulesOf(c *call, id string) string {
	waiting, _ := r.approvals.WaitingFor(r.request(c, nil))
	var tables []string
	for _, entry := range waiting {
		if scopes := entry.Scopes(); entry.ID == id && scopes[len(scopes)-1] == approval.Always {
			for _, rule := range entry.Rules() {
				rule.ID = ""
				keys := strings.TrimPrefix(config.FormatRule(rule, r.here.User.Home), "[[rule]]\n")
				keys = strings.NewReplacer("[\n  ", "[", ",\n  ", ", ", ",\n]", "]").Replace(strings.TrimSpace(keys))
				tables = append(tables, "a [[rule]] with "+strings.ReplaceAll(keys, "\n", " and "))
			}
		}
	}
	return strings.Join(tables, ", and ")
}
