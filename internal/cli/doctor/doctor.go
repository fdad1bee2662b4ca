// Package doctor checks that gsh's guards work here, and that agents reach them.
package doctor

import (
	"fmt"
	"os"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/agent/setup"
	"gsh/internal/cli/selftest"
	"gsh/internal/site"
)

// Grade is how a check came out.
type Grade string

// The grades. Only Failed means that something is broken.
const (
	Fine Grade = "ok"
	// Tip is for something that will ask later. Its Fix is a command that settles it now.
	Tip     Grade = "tip"
	Warning Grade = "warn"
	Failed  Grade = "FAIL"
)

// Finding is one line of the report. Fix is set unless the grade is Fine.
type Finding struct {
	Grade   Grade  `json:"grade"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Fix     string `json:"fix,omitempty"`
}

type report []Finding

func (r *report) add(grade Grade, subject, text, fix string) {
	*r = append(*r, Finding{grade, subject, text, fix})
}

// Examine runs every check. It reads the site's configuration itself.
func Examine(here *site.Site, machine setup.Machine) []Finding {
	var r report
	if r.config(here) {
		r.sandbox(here)
		r.log(here)
		r.project(here)
	}
	before := len(r)
	for _, name := range agent.Names {
		r.agent(here, machine, name)
	}
	if len(r) == before {
		r.add(Warning, "agents", "none is installed or wired", "install one, and run `gsh setup AGENT`")
	}
	return r
}

func (r *report) config(here *site.Site) (loaded bool) {
	if err := here.Configure(); err != nil {
		r.add(Failed, "config", err.Error(), "correct that; until then gsh runs nothing")
		return false
	}
	files := []string{"defaults"}
	for _, layer := range here.Config.Layers {
		files = append(files, layer.Path)
	}
	r.add(Fine, "config", fmt.Sprintf("mode %s, from %s", here.Config.Policy.Mode, strings.Join(files, ", ")), "")
	for _, warning := range here.Config.Warnings {
		r.add(Warning, "config", warning, "`gsh policy show` lists what is ignored, and why")
	}
	return true
}

func (r *report) sandbox(here *site.Site) {
	box := here.Config.Sandbox
	if !box.Enabled {
		r.add(Warning, "sandbox", "it is switched off, and the gate with it", "take `enabled = false` out of [sandbox]")
		return
	}
	result, err := selftest.Run(here.ProfileInput())
	if err != nil {
		cause, fix, _ := strings.Cut(err.Error(), "fix:")
		r.add(Failed, "sandbox", strings.TrimSpace(cause), strings.TrimSpace(fix+"\nSee docs/backends.md."))
		return
	}
	for _, check := range result.Checks {
		if check.Outcome == selftest.Failed {
			r.add(Failed, "sandbox", check.Name+": "+check.Detail, "run `gsh sandbox`, and report its output as a bug")
		}
	}
	switch {
	case !result.OK():
	case result.IsWeakened():
		r.add(Warning, "sandbox", result.Backend+", which does not enforce everything here", "`gsh sandbox` says what is weaker")
	default:
		r.add(Fine, "sandbox", fmt.Sprintf("%s; %d live checks passed, and `gsh sandbox` lists its limits", result.Backend, len(result.Checks)), "")
	}
	switch {
	case !box.Gate:
		r.add(Warning, "gate", "it is switched off, so rules and undo do not reach into scripts", "take `gate = false` out of [sandbox]")
	case result.NoGate != "":
		r.add(Warning, "gate", result.NoGate+"; rules and undo do not reach into scripts", "use Linux, outside any other program's seccomp listener")
	default:
		r.add(Fine, "gate", "rules and undo reach every process", "")
	}
}

func (r *report) log(here *site.Site) {
	dir := here.User.StateOf(here.Workspace)
	if err := probeWriting(dir); err != nil {
		r.add(Failed, "log", err.Error(), "free some space or mend the permissions, or point XDG_STATE_HOME at a writable folder")
		return
	}
	switch verified, err := audit.Verify(dir); {
	case err != nil:
		r.add(Failed, "log", err.Error(), "make the files in "+dir+" readable")
	case len(verified.Problems) > 0:
		r.add(Failed, "log", "its hash chain is broken", "`gsh log --verify` shows where; move "+dir+" aside to start a new one")
	default:
		r.add(Fine, "log", fmt.Sprintf("%d records in %s, chain intact", verified.Records, dir), "")
	}
}

func probeWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_, err = file.WriteString("probe")
	return err
}

func (r *report) agent(here *site.Site, machine setup.Machine, name agent.Name) {
	subject, rewire := string(name), "run `gsh setup "+string(name)+"`"
	if machine = machine.InForce(name); machine.System {
		rewire = "have the administrator run `gsh setup " + string(name) + " --system`"
	}
	traces := agent.TracesOf(name, here.User.StateDir)
	called, hooked := traces.Last(agent.ByCall), traces.Last(agent.ByHook)
	if !machine.SetUp(name) {
		if !called.IsZero() {
			r.add(Warning, subject, "not wired by gsh setup; its last call arrived "+ago(called), rewire)
		} else if machine.Installed(name) {
			r.add(Warning, subject, "installed, and not guarded", rewire)
		}
		return
	}
	plan, err := machine.Wire(name)
	if err != nil {
		r.add(Failed, subject, err.Error(), "mend that file, and "+rewire)
		return
	}
	for _, change := range plan.Changes {
		if change.IsUpgrade() {
			r.add(Warning, subject, "another release of gsh wired it in "+change.Path+", so undo may mistake later edits for its tools'", rewire)
		} else {
			r.add(Failed, subject, "its wiring is missing or out of date in "+change.Path, rewire)
		}
	}
	for _, obstacle := range machine.Obstacles(name, here.Workspace) {
		if obstacle.Partial {
			r.add(Warning, subject, obstacle.What, obstacle.Fix)
		} else {
			r.add(Failed, subject, obstacle.What, obstacle.Fix)
		}
	}
	// A hook also sees commands that are then refused or cancelled.
	const longestPause = 10 * time.Minute
	switch {
	case called.IsZero():
		r.add(Warning, subject, "no call has arrived yet", "restart "+setup.Title(name)+", have it run a command, and look again")
	case hooked.Sub(called) > longestPause:
		r.add(Warning, subject, "its hook saw a command "+ago(hooked)+", but its last call arrived "+ago(called), "restart "+setup.Title(name)+", which may be using another shell")
	default:
		r.add(Fine, subject, "its last call arrived "+ago(called), "")
	}
}

func ago(when time.Time) string {
	switch age := time.Since(when); {
	case age < 2*time.Minute:
		return fmt.Sprintf("%d seconds ago", age/time.Second)
	case age < 2*time.Hour:
		return fmt.Sprintf("%d minutes ago", age/time.Minute)
	}
	return "on " + when.Format("2006-01-02 at 15:04")
}
