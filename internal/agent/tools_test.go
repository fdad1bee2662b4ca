package agent

import (
	"testing"

	"gsh/internal/sys/environ"
)

func TestOpencodeKeepsPlansInItsDataFolder(t *testing.T) {
	home, data := t.TempDir(), t.TempDir()
	moved := environ.List{"XDG_DATA_HOME=" + data}
	for _, c := range []struct {
		path string
		env  environ.List
		want bool
	}{
		{home + "/.local/share/opencode/plans/a.md", nil, true},
		{data + "/opencode/plans/a.md", moved, true},
		{data + "/opencode/plans/a.md", nil, false},
		{data + "/opencode/auth.json", moved, false},
	} {
		if got := Opencode.KeepsNotesAt(c.path, home, c.env); got != c.want {
			t.Errorf("%s with %q: got %v", c.path, c.env, got)
		}
	}
}
