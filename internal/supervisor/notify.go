//go:build unix

package supervisor

import (
	"encoding/json"

	"gsh/internal/approval"
)

// notify starts the user's approval.notify on a new request.
func (r *referee) notify(entry *approval.Entry) {
	command := r.here.Config.Notify
	if len(command.Command) == 0 || r.here.Person {
		return
	}
	report, err := json.Marshal(entry.Report())
	if err == nil {
		err = r.hookHost().Start(command, append(report, '\n'), r.here.User.StateDir)
	}
	if err != nil && r.here.Session.Once("notify") {
		r.warn("the user was not told of the request, since approval.notify did not start: %v", err)
	}
}
