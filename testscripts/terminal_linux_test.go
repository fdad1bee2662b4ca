package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gsh/internal/dev/ptytest"
)

// newSeatDesk is a desk whose shells have a known prompt and no agent's session.
func newSeatDesk(t *testing.T) *desk {
	d := newDesk(t, "")
	d.env = slices.DeleteFunc(d.env, func(pair string) bool { return strings.HasPrefix(pair, "GSH_SESSION=") })
	d.write(d.home+"/.bashrc", `PS1='<$?>$ '; PS2='more> '`+"\n")
	d.write(d.home+"/.profile", "PATH="+filepath.Dir(gshPath)+":$PATH; . ~/.bashrc\n")
	return d
}

func (d *desk) configure(text string) { d.write(d.home+"/.config/gsh/config.toml", text) }

func (d *desk) commandIn(dir string, argv ...string) *exec.Cmd {
	return &exec.Cmd{Path: gshPath, Args: argv, Dir: dir, Env: d.env}
}

func (d *desk) expectFile(path string, wanted bool) {
	d.t.Helper()
	if _, err := os.Stat(path); err == nil != wanted {
		d.t.Fatalf("%s exists: %v, want %v", path, err == nil, wanted)
	}
}

func (d *desk) need(ability string) {
	if err := abilities[ability](nil); err != nil && mustHave(err) {
		d.t.Fatal(err)
	} else if err != nil {
		d.t.Skip(err)
	}
}

// seat is a shell on a terminal.
type seat struct {
	*ptytest.Terminal
	t       *testing.T
	process *exec.Cmd
}

func (d *desk) seatIn(dir string, argv ...string) seat {
	s := seat{ptytest.Open(d.t), d.t, d.commandIn(dir, argv...)}
	s.Start(s.process)
	return s
}

// sit starts a shell in the project, and waits for its prompt.
func (d *desk) sit(argv ...string) seat {
	d.t.Helper()
	s := d.seatIn(d.project, argv...)
	s.prompt(0)
	return s
}

// prompt waits for the texts, and then for a prompt that shows the status. It
// looks past the line's echo, which redraws the prompt before.
func (s seat) prompt(status int, texts ...string) {
	s.t.Helper()
	s.Expect(append(texts, "\x1b[?2004h", fmt.Sprintf("<%d>$ ", status))...)
}

// enter types a line, and waits until the editor has let go of the terminal.
func (s seat) enter(line string) {
	s.t.Helper()
	s.Type(line + "\r")
	s.Expect("\x1b[?2004l")
}

func (s seat) run(line string, status int, texts ...string) {
	s.t.Helper()
	s.enter(line)
	s.prompt(status, texts...)
}

func (s seat) exits(status int) {
	s.t.Helper()
	timer := time.AfterFunc(patience, func() { _ = s.process.Process.Kill() })
	defer timer.Stop()
	if _ = s.process.Wait(); s.process.ProcessState.ExitCode() != status {
		s.t.Fatalf("%v, want status %d, after %q", s.process.ProcessState, status, s.Output())
	}
}
