//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/agent"
	"gsh/internal/site"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
)

// Rescue replaces this process with the system's shell. It reads no start-up
// file, since one may be what starts gsh. It returns only if it fails.
func Rescue() error {
	env := environ.List(os.Environ()).With("PS1", "[unguarded] $ ").Without(func(name string) bool {
		return name == "ENV" || name == "PROMPT_COMMAND"
	})
	stopIgnoring(unix.SIGTTOU)
	for _, argv := range [][]string{{"/bin/bash", "--norc", "--noprofile"}, {"/bin/sh"}} {
		if !fsys.SameFile(argv[0], wire.Executable()) {
			_ = unix.Exec(argv[0], argv, env) // the next one may exist
		}
	}
	return errors.New("neither /bin/bash nor /bin/sh can be started")
}

// OfferRescue follows a failure to start, which has been reported. When gsh is
// the account's own shell, its owner would have no way in to mend the cause.
// It returns if it has nothing to offer, or the offer is turned down.
func OfferRescue(shell Shell) {
	env := environ.List(os.Environ())
	ownShell := shell.Invocation.Login || shell.plain() && fsys.SameFile(env.Get("SHELL"), wire.Executable())
	if !ownShell || !shell.prompts() || !onTerminal() || agent.Calling(env) != "" {
		return
	}
	// A project's broken file must not be a way out of the guards.
	if here, err := site.Here(); err == nil && here.Configure() != nil {
		if home, err := site.At(here.User.Home, env, here.Session.ID); err == nil && home.Configure() == nil {
			fmt.Fprintln(os.Stderr, "gsh: starting in your home directory instead")
			_ = restartIn(home.Dir) // then only the offer is left
		}
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer tty.Close()
	if askYesOrNo(tty, "Start the system's shell, with no guards, so that you can mend this?") {
		fmt.Fprintf(os.Stderr, "gsh: %v\n", Rescue())
	}
}

// ownerProven asks for the account's password, which is the one thing that
// tells the owner of a login shell from an agent typing into it.
func (t *terminal) ownerProven() (proven bool) {
	account, err := user.Current()
	if err != nil || os.Getuid() == 0 {
		return false
	}
	// An agent could have put a su of its own on PATH.
	path := "/usr/bin/su"
	if _, err := os.Stat(path); err != nil {
		path = "/bin/su"
	}
	su := func() *exec.Cmd {
		command := exec.Command(path, "-s", "/bin/sh", account.Username, "-c", ":")
		if runtime.GOOS == "darwin" {
			command = exec.Command(path, "-m", account.Username, "-c", ":")
		}
		command.Dir, command.Env = "/", []string{"SHELL=/bin/sh"}
		return command
	}
	_ = t.borrow(func(tty *os.File) error { // without the terminal nothing is proven
		fmt.Fprintf(tty, "gsh: this shell does not know that you are a person, so it needs the password of %s.\n",
			safetext.Line(account.Username))
		unasked := su()
		if unasked.SysProcAttr = (&syscall.SysProcAttr{Setsid: true}); unasked.Run() == nil {
			fmt.Fprintln(tty, "gsh: su asks for no password here, so it proves nothing")
			return nil
		}
		asked := su()
		asked.Stdin, asked.Stdout, asked.Stderr = tty, tty, tty
		proven = asked.Run() == nil
		return nil
	})
	return proven
}
