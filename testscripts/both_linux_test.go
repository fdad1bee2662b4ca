package testscripts

import (
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestBothBackends runs the scripts in both/ once with each of Linux's backends.
// They find it in $BACKEND, as a condition such as [landlock], and in the user's config.
func TestBothBackends(t *testing.T) { runOnBothBackends(t, "both") }

func runOnBothBackends(t *testing.T, dir string) {
	for _, backend := range []string{"namespaces", "landlock"} {
		t.Run(backend, func(t *testing.T) {
			root := filepath.Join(scratch, strconv.Itoa(int(backendRuns.Add(1))))
			if err := os.MkdirAll(root, 0o755); err != nil {
				t.Fatal(err)
			}
			testscript.Run(t, testscript.Params{
				Dir: dir, WorkdirRoot: root, Cmds: commands, RequireExplicitExec: true,
				Condition: func(name string) (bool, error) { return name == backend, nil },
				Setup: func(env *testscript.Env) error {
					dir := filepath.Join(env.WorkDir, "home", ".config", "gsh")
					env.Setenv("BACKEND", backend)
					if err := os.MkdirAll(dir, 0o700); err != nil {
						return err
					}
					if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte("[sandbox]\nbackend = \""+backend+"\"\n"), 0o600); err != nil {
						return err
					}
					return setUp(env)
				},
			})
		})
	}
}

// backendRuns numbers the runs' folders. Their names are short, since a socket's whole path must fit in 108 bytes.
var backendRuns atomic.Int32
