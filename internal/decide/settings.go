//go:build unix

package decide

import (
	"slices"

	"gsh/internal/agent"
	"gsh/internal/draft"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// savesPreferences recognises a launched agent that renames a new version over
// one of its settings files, and changes only preferences. It returns the change.
func (d *Decider) savesPreferences(c Change) (save func() error) {
	if c.Op != gate.Rename || c.From.Kind != gate.Regular || len(d.AgentSettings) == 0 {
		return nil
	}
	at := slices.IndexFunc(d.AgentSettings, func(file agent.SettingsFile) bool { return file.Path == c.File.Path })
	if at < 0 || d.Profile().Access(c.File.Path) != sandbox.Protected || d.Profile().Access(c.From.Path) != sandbox.Writable {
		return nil
	}
	before, err := fsys.ReadNoLinks(c.File.Path, agent.MaxSettings)
	after, laterErr := fsys.ReadNoLinks(c.From.Path, agent.MaxSettings)
	if err != nil && !fsys.IsAbsent(err) || laterErr != nil || !d.AgentSettings[at].OnlyPreferencesDiffer(before, after, d.Workspace.Root) {
		return nil
	}
	change := draft.Change{Path: c.File.Path, To: draft.State{Kind: draft.File, Content: after}}
	if c.File.Kind == gate.Missing {
		change.To.Mode = 0o600
	}
	return func() error {
		if err := change.Make(); err != nil {
			return err
		}
		return draft.Remove(c.From.Path, draft.File)
	}
}
