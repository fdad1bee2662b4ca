package gatetest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/wire"
)

const (
	role     = "gatetest"
	patience = time.Minute
)

// Main is a TestMain. In the process that Start launches, it installs the
// gate, hands it over and becomes the shell.
func Main(m *testing.M) {
	if os.Args[0] != role {
		os.Exit(m.Run())
	}
	conn := wire.NewConn(3)
	listener, err := gate.Install()
	if err != nil {
		_ = conn.Send(&wire.Request{Text: err.Error()})
		os.Exit(1)
	}
	_ = conn.Send(&wire.Request{}, listener)
	_ = unix.Exec("/bin/sh", []string{"sh", "-c", os.Args[1]}, os.Environ())
	os.Exit(1)
}

// Script is a shell script that waits for its gate to be served.
type Script struct {
	Listener int
	command  *exec.Cmd
	output   bytes.Buffer
	hung     *time.Timer
}

// Kill ends the script and all that it has started.
func (s *Script) Kill() { _ = unix.Kill(-s.command.Process.Pid, unix.SIGKILL) }

// Start launches source in dir, which is also its home. It skips the test
// when this process already has a gate.
func Start(t *testing.T, dir, source string) *Script {
	t.Helper()
	conn, other, err := wire.Pair()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	far := os.NewFile(uintptr(other), "gate")
	s := &Script{}
	s.command = &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{role, source}, Dir: dir,
		Env: []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com",
		},
		Stdout: &s.output, Stderr: &s.output, ExtraFiles: []*os.File{far}, SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := errors.Join(s.command.Start(), far.Close()); err != nil {
		t.Fatal(err)
	}
	s.hung = time.AfterFunc(patience, s.Kill)
	t.Cleanup(func() {
		if s.hung.Stop() {
			s.Kill()
		}
	})
	var offer wire.Request
	fds, _ := conn.Receive(&offer)
	if len(fds) == 0 {
		cause := offer.Text
		if s.Wait(); cause != gate.ErrTaken.Error() && os.Getenv("CI") != "" {
			t.Fatalf("no gate: %s", cause)
		}
		t.Skipf("needs a gate of its own: %s", cause)
	}
	s.Listener = fds[0]
	t.Cleanup(func() { unix.Close(s.Listener) })
	return s
}

// Wait returns what the script printed, once it has ended.
func (s *Script) Wait() string {
	_ = s.command.Wait() // tests print the statuses that they care about
	if !s.hung.Stop() {
		s.output.WriteString("killed, because it hung\n")
	}
	return s.output.String()
}
