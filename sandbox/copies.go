//go:build unix

package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// pointAtCopies serves the backends that cannot show a stand-in in its file's
// place. A copy that cannot be stored leaves the tool without its settings.
func (l *launch) pointAtCopies() {
	for _, standIn := range l.profile.StandIns {
		if standIn.Variable == "" || l.profile.Home.Dir == "" {
			continue
		}
		dir := filepath.Join(l.profile.Home.Dir, fmt.Sprintf("%.8x", sha256.Sum256([]byte(standIn.Content))))
		path := filepath.Join(dir, filepath.Base(standIn.Path))
		if unix.Access(path, unix.F_OK) != nil && (os.MkdirAll(dir, 0o700) != nil || fsys.ReplaceQuickly(path, []byte(standIn.Content)) != nil) {
			continue
		}
		if strings.HasSuffix(standIn.Variable, "_DIR") {
			path = dir
		}
		l.profile.Readable, l.Env = append(slices.Clip(l.profile.Readable), dir), environ.List(l.Env).With(standIn.Variable, path)
	}
}
