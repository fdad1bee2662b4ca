//go:build unix

package decide

import (
	"errors"
	"os"
	"slices"

	"gsh/internal/agent"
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
	// It is written in place, since a new file would not be under the mount that protects it.
	return func() error {
		file, err := fsys.OpenFileNoLinks(c.File.Path, os.O_WRONLY|os.O_CREATE)
		if err != nil {
			return err
		}
		if c.File.Kind == gate.Missing {
			err = file.Chmod(0o600)
		}
		if err == nil {
			_, err = file.Write(after)
		}
		if err == nil {
			err = file.Truncate(int64(len(after)))
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		return unlinkNoLinks(c.From.Path)
	}
}
