//go:build unix

package decide

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"gsh/internal/git"
	"gsh/internal/undo"
	"gsh/policy"
)

// Loss is a change to a file that undo cannot save first.
type Loss struct {
	undo.Loss
	// Command is the text of the call.
	Command string
}

func (l Loss) judge(d *Decider, _ Call) Ruling {
	if slices.Contains([]string{".log", ".tmp"}, filepath.Ext(l.Path)) || filepath.Base(l.Path) == "nohup.out" || git.Committed(l.Path) {
		return ruleOn()
	}
	name := d.Workspace.Short(l.Path, d.Place.Home)
	finding := unsaved.because(fmt.Sprintf("%s (%d MB) is in no commit, and undo cannot save it: %v", name, (l.Size+1<<19)>>20, l.Cause)).deny(l.Path)
	finding.Verdict, finding.Text = policy.Ask, "changing "+name+" for good"
	if !l.InPlace || !errors.Is(l.Cause, undo.ErrTooLarge) {
		// Where one file does not fit, the next will not either, and one yes has to be enough.
		finding.Key, finding.Text = unsaved.id+"\x00"+l.Command, "changing or removing "+name+", and whatever else undo cannot save, for good"
		finding.Instead = "rename it, which needs no copy, or work on fewer files at a time"
	}
	return ruleOn(finding)
}
