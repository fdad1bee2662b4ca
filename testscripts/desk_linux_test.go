package testscripts

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gsh/internal/dev/ptytest"
)

// desk is a script's $WORK for the tests that a script cannot express: those
// with a terminal, or with many processes at once.
type desk struct {
	t                   *testing.T
	work, home, project string
	env                 []string
}

// outcome is how a run of gsh ended. Its output holds both streams.
type outcome struct {
	status int
	output string
}

func newDesk(t *testing.T, config string) *desk {
	t.Parallel()
	work, err := os.MkdirTemp(scratch, "desk")
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{t: t, work: work, home: work + "/home", project: work + "/project", env: append(scriptEnv(work), "TERM=xterm")}
	d.write("home/.config/gsh/config.toml", config)
	d.write("project/README", "")
	d.write("tmp/README", "")
	t.Cleanup(func() { d.run("stop") })
	return d
}

func (d *desk) write(name, content string) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(d.work, name)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) command(args ...string) *exec.Cmd {
	gsh := exec.Command(gshPath, args...)
	gsh.Dir, gsh.Env = filepath.Join(d.work, "project"), d.env
	return gsh
}

func (d *desk) run(args ...string) outcome {
	gsh := d.command(args...)
	output, err := gsh.CombinedOutput()
	if gsh.ProcessState == nil {
		return outcome{-1, err.Error()}
	}
	return outcome{gsh.ProcessState.ExitCode(), string(output)}
}

// start runs gsh in the background.
func (d *desk) start(args ...string) <-chan outcome {
	done := make(chan outcome, 1)
	go func() { done <- d.run(args...) }()
	return done
}

// onTerminal starts gsh on a terminal of its own.
func (d *desk) onTerminal(args ...string) (*ptytest.Terminal, *exec.Cmd) {
	terminal, gsh := ptytest.Open(d.t), d.command(args...)
	terminal.Start(gsh)
	return terminal, gsh
}

func (d *desk) expect(got outcome, status int, text string) {
	d.t.Helper()
	if got.status != status || !strings.Contains(got.output, text) {
		d.t.Fatalf("got status %d and %q, want %d and %q", got.status, got.output, status, text)
	}
}
