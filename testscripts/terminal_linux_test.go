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

	"gsh/internal/ptytest"
)

// desk is a scratch home and project, laid out as for a script, with terminals on it.
type desk struct {
	t                   *testing.T
	home, project, work string
	env                 []string
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	work, err := os.MkdirTemp(scratch, "desk")
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{t: t, work: work, home: work + "/home", project: work + "/project"}
	d.env = slices.DeleteFunc(scriptEnv(work), func(pair string) bool { return strings.HasPrefix(pair, "GSH_SESSION=") })
	d.env = append(d.env, "TERM=xterm")
	d.write(work+"/tmp/.keep", "")
	d.write(d.project+"/.keep", "")
	d.write(d.home+"/.bashrc", `PS1='<$?>$ '; PS2='more> '`+"\n")
	d.write(d.home+"/.profile", "PATH="+filepath.Dir(gshPath)+":$PATH; . ~/.bashrc\n")
	t.Cleanup(func() { _ = d.command(d.project, "gsh", "stop").Run() }) // usually nothing is left
	return d
}

func (d *desk) write(path, content string) {
	d.t.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) configure(text string) { d.write(d.home+"/.config/gsh/config.toml", text) }

func (d *desk) command(dir string, argv ...string) *exec.Cmd {
	return &exec.Cmd{Path: gshPath, Args: argv, Dir: dir, Env: d.env}
}

func (d *desk) expectFile(path string, wanted bool) {
	d.t.Helper()
	if _, err := os.Stat(path); err == nil != wanted {
		d.t.Fatalf("%s exists: %v, want %v", path, err == nil, wanted)
	}
}

func (d *desk) needSandbox() {
	if err := abilities["sandbox"](nil); err != nil && os.Getenv("CI") != "" {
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

func (d *desk) start(dir string, argv ...string) seat {
	s := seat{ptytest.Open(d.t), d.t, d.command(dir, argv...)}
	s.Start(s.process)
	return s
}

// sit starts a shell in the project, and waits for its prompt.
func (d *desk) sit(argv ...string) seat {
	d.t.Helper()
	s := d.start(d.project, argv...)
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
