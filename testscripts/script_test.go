// Package testscripts tests the real gsh binary, one topic to a .txtar file.
//
// A script starts in $WORK/project, with HOME=$WORK/home and TMPDIR=$WORK/tmp.
// $WORK lies outside the temp folders, so the sandbox leaves only the project
// and TMPDIR writable. $GSH is the binary, which is also on PATH, and
// $SHORT a time limit that leaves a call time to start.
package testscripts

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"gsh/internal/dev/bashcases"
	"gsh/internal/sys/fsys"
)

var (
	update = flag.Bool("update", false, "rewrite the expected files in the scripts")

	// scratch holds the binary and every script's $WORK.
	scratch string
	gshPath string
)

func TestMain(m *testing.M) {
	bashcases.ResetIgnoredSignals()
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	removeTree(scratch)
	os.Exit(status)
}

func prepare() (err error) {
	if scratch, err = makeScratch(); err != nil {
		return err
	}
	gshPath = filepath.Join(scratch, "bin", "gsh")
	if built := os.Getenv("GSH_TEST_BINARY"); built != "" { // as in make kernels, whose guest has no Go
		gshPath = built
		return nil
	}
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", gshPath, "gsh/cmd/gsh")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building gsh: %w\n%s", err, output)
	}
	return nil
}

// makeScratch prefers a folder that the sandbox does not treat as temporary.
func makeScratch() (string, error) {
	cache, _ := os.UserCacheDir()
	checkout, _ := filepath.Abs("../bin")
	for _, parent := range []string{cache, checkout} {
		if parent == "" || isTemporary(fsys.RealPath(parent)) || os.MkdirAll(parent, 0o755) != nil {
			continue
		}
		if dir, err := os.MkdirTemp(parent, "gsh"); err == nil {
			return fsys.RealPath(dir), nil
		}
	}
	dir, err := os.MkdirTemp("", "gsh-test")
	return fsys.RealPath(dir), err
}

func isTemporary(path string) bool {
	return slices.ContainsFunc([]string{"/tmp", "/var/tmp"}, func(temp string) bool {
		return fsys.Within(path, fsys.RealPath(temp))
	})
}

// removeTree also removes folders that a script or Go's module cache made read-only.
func removeTree(root string) {
	_ = filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 ".",
		WorkdirRoot:         scratch,
		Setup:               setUp,
		Cmds:                commands,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
	})
}

func makeWork(work string) error {
	for _, dir := range []string{"project", "home", "tmp"} {
		if err := os.MkdirAll(filepath.Join(work, dir), 0o755); err != nil {
			return err
		}
	}
	return nil
}

func setUp(env *testscript.Env) error {
	if err := makeWork(env.WorkDir); err != nil {
		return err
	}
	env.Cd = filepath.Join(env.WorkDir, "project")
	env.Values[skipKey{}] = env.T().Skip
	env.Vars = append(env.Vars, scriptEnv(env.WorkDir)...)
	env.Setenv("SHORT", (slowness * 2 * time.Second).String())
	if slowness > 1 {
		env.Setenv("GSH_TIMEOUT", patience.String())
	}
	env.Defer(func() {
		stop := exec.Command(gshPath, "stop")
		stop.Dir, stop.Env = env.Cd, env.Vars
		_ = stop.Run() // most scripts leave nothing to stop
	})
	return nil
}

func scriptEnv(work string) []string {
	return []string{
		"GSH=" + gshPath,
		"HOME=" + filepath.Join(work, "home"),
		"TMPDIR=" + filepath.Join(work, "tmp"),
		"PATH=" + filepath.Dir(gshPath) + string(os.PathListSeparator) + searchPath(),
		"LANG=C.UTF-8",
		"GSH_SESSION=test",
		"GIT_CEILING_DIRECTORIES=" + work,
		"npm_config_offline=true", "npm_config_update_notifier=false", "GOPROXY=off", "GOTOOLCHAIN=local",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// searchPath leaves out version managers' shims, which need the real home.
func searchPath() string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return filepath.Base(dir) == "shims"
	})
	return strings.Join(dirs, string(os.PathListSeparator))
}
