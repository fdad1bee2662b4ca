//go:build unix

package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/approval"
)

// terminal is the controlling terminal while the shell's process group has it.
// A nil terminal does nothing.
type terminal struct {
	own, shell int // process groups
	// handed is false while the job runs in the background.
	handed bool
}

func isTerminal(fd int) bool {
	_, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
	return err == nil
}

func foreground() int {
	group, _ := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	return int(int32(group))
}

// claimTerminal returns the terminal if the shell should have it to itself.
// A command that shares its job with others, as in `gsh -c ls | less`, stays in
// their process group instead.
func claimTerminal(interactive bool) *terminal {
	own := unix.Getpgrp()
	if foreground() != own || !isTerminal(0) || !interactive && (own != os.Getpid() || !isTerminal(1)) {
		return nil
	}
	return &terminal{own: own}
}

func (t *terminal) handOver(shell int) {
	if t == nil {
		return
	}
	t.shell, t.handed = shell, true
	// From now on this process is in the background, yet prints and takes the terminal back.
	signal.Ignore(unix.SIGTTOU)
	_ = unix.Setpgid(shell, shell) // the shell does this too; whoever is first wins
	t.give(shell)
}

func (t *terminal) takeBack() {
	if t != nil && t.handed {
		t.handed = false
		t.give(t.own)
	}
}

func (*terminal) give(group int) {
	_ = unix.IoctlSetPointerInt(0, unix.TIOCSPGRP, group) // fails only after a hang-up
}

// suspend stops gsh as the shell has stopped, and continues the shell when gsh
// is continued.
func (t *terminal) suspend() {
	t.takeBack()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	_ = unix.Kill(os.Getpid(), unix.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(100 * time.Millisecond): // with no parent shell the kernel drops the stop
	}
	if t.handed = foreground() == t.own; t.handed {
		t.give(t.shell)
	}
	_ = unix.Kill(-t.shell, unix.SIGCONT)
}

// borrow gives use the terminal, whichever job has it.
func (t *terminal) borrow(use func(tty *os.File) error) error {
	if t == nil {
		return errors.New("gsh is not in the foreground of a terminal")
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer tty.Close()
	if holder := foreground(); holder != t.own {
		t.give(t.own)
		defer t.give(holder)
	}
	return use(tty)
}

// recognisePerson decides whether questions go to gsh's own terminal. A
// terminal alone proves nothing, since some agents type into one.
func (s *supervisor) recognisePerson(shell Shell) {
	name := shell.Invocation.Name
	plain := len(shell.Argv) == 1 && !ShellOnly(name) && s.caller.Name == ""
	login := shell.Invocation.Login && !shell.Invocation.HasCommand && s.here.Config.HumanLogin && s.caller.Name == ""
	if (plain || login || shell.Human) && isTerminal(0) && isTerminal(2) {
		s.here.Person = true
		s.policy.Store(s.here.Policy())
	}
}

func (s *supervisor) promptPerson(request approval.Request) (answer approval.Answer, err error) {
	err = s.terminal.borrow(func(tty *os.File) error {
		answer, err = s.approvals.Prompt(tty, request)
		return err
	})
	return answer, err
}
