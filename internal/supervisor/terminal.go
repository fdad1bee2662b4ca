//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/approval"
	"gsh/internal/sys/term"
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

func holder() int {
	group, _ := term.Foreground(0) // no group is 0
	return group
}

// claimTerminal returns the terminal if the shell should have it to itself.
// A command that shares its job with others, as in `gsh -c ls | less`, stays in
// their process group instead.
func claimTerminal(interactive bool) *terminal {
	own := unix.Getpgrp()
	if holder() != own || !isTerminal(0) || !interactive && (own != os.Getpid() || !isTerminal(1)) {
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
	_ = term.SetForeground(0, group) // fails only after a hang-up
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
	if t.handed = holder() == t.own; t.handed {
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
	// If a job snatches the terminal, the reading fails rather than stopping gsh.
	signal.Ignore(unix.SIGTTIN)
	defer stopIgnoring(unix.SIGTTIN)
	if job := holder(); job != t.own {
		t.give(t.own)
		defer t.give(job)
	}
	return use(tty)
}

// stopIgnoring gives later programs the default action, which signal.Reset does not.
func stopIgnoring(s os.Signal) { signal.Notify(make(chan os.Signal, 1), s) }

func onTerminal() bool { return isTerminal(0) && isTerminal(2) }

// prompts reports whether the shell reads its commands at a prompt.
func (shell Shell) prompts() bool {
	in := shell.Invocation
	return !in.HasCommand && in.Script == "" && (in.ForceInteractive || onTerminal())
}

// plain reports whether the shell was started as just `gsh`.
func (shell Shell) plain() bool { return len(shell.Argv) == 1 && !ShellOnly(shell.Invocation.Name) }

func (r *referee) promptPerson(request approval.Request) (answer approval.Answer, err error) {
	err = r.terminal.borrow(func(tty *os.File) error {
		answer, err = r.approvals.Prompt(tty, request)
		return err
	})
	return answer, err
}

// confirm asks the person, since a script that they ran could be the one asking.
func (r *referee) confirm(question string) (yes bool) {
	err := r.terminal.borrow(func(tty *os.File) error {
		yes = askYesOrNo(tty, question)
		return nil
	})
	if err != nil {
		r.warn("cannot ask you to confirm: %v", err)
	}
	return yes
}

// askYesOrNo takes one key. What was typed before the question is no answer to it.
func askYesOrNo(tty *os.File, question string) (yes bool) {
	keys, err := term.OpenKeyboard(tty)
	if err != nil {
		return false
	}
	defer keys.Close()
	fmt.Fprintf(tty, "gsh: %s [y/N] ", question)
	var answer string
	for answer == "" && err == nil {
		answer, err = keys.Read(time.Minute)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		fmt.Fprintln(tty, "no")
		return false
	}
	fmt.Fprintln(tty, "yes")
	return true
}
