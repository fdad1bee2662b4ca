//go:build unix

package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/internal/wire"
	"gsh/interp"
)

// programVariable holds the launched program's pid, so that a shell can tell when it is that program.
const programVariable = "GSH_PROGRAM"

// Agent is the wire.Agent role.
func Agent(args []string) int {
	c, env, err := attach(args)
	if err != nil {
		return fail(err)
	}
	var start wire.Start
	if _, err := c.conn.Receive(&start); err != nil {
		return wire.StatusNoGuards // the launcher has said why
	}
	env = env.With(programVariable, strconv.Itoa(os.Getpid()))
	err = unix.Exec(start.Command, start.Args, env)
	if errors.Is(err, unix.ENOEXEC) { // a script with no #! line, as a shell would run it
		err = unix.Exec(wire.Executable(), slices.Concat([]string{"bash", start.Command}, start.Args[1:]), env)
	}
	notify(fmt.Sprintf("gsh: cannot run %s: %v\n", safetext.Line(start.Command), err))
	if errors.Is(err, fs.ErrNotExist) {
		notify("  It, or the interpreter on its first line, is missing or is hidden from the sandbox.\n")
		return wire.StatusNotFound
	}
	return wire.StatusRefused
}

// handOver has the launcher run this shell as a call, outside the agent's sandbox.
func (e *Enclosing) handOver() int {
	request := &wire.Request{Kind: wire.Call, Args: os.Args, Env: os.Environ()}
	if releaseTerminal() {
		request.Traits = wire.Terminal
	}
	return e.guard.relay(request)
}

// releaseTerminal gives up a terminal that the agent has made for this shell, so that the call can take it.
func releaseTerminal() bool {
	session, _ := unix.Getsid(0)
	if group, _ := term.Foreground(0); session != os.Getpid() || group != session {
		return false
	}
	if !signal.Ignored(unix.SIGHUP) {
		signal.Ignore(unix.SIGHUP) // the kernel sends one
		defer signal.Notify(make(chan os.Signal, 1), unix.SIGHUP)
	}
	return unix.IoctlSetInt(0, unix.TIOCNOTTY, 0) == nil
}

// startsProgram reports whether a shell is only the way in which a program
// starts, as the agent itself or an MCP server may. That stays in the agent's sandbox.
func startsProgram(invocation interp.Invocation) bool {
	isLaunched := os.Getenv(programVariable) == strconv.Itoa(os.Getpid())
	if os.Unsetenv(programVariable); isLaunched { // a shell that it goes on to exec is a call
		return true
	}
	if invocation.HasCommand {
		return os.Getenv("npm_lifecycle_script") != "" && parentIsPackageManager()
	}
	info, err := os.Stat(invocation.Script)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func parentIsPackageManager() bool {
	line, _ := os.ReadFile(fsys.ProcPath(os.Getppid(), "cmdline"))
	words := strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 || r == ' ' })
	return slices.ContainsFunc(words[:min(len(words), 2)], func(word string) bool {
		name, _, _ := strings.Cut(filepath.Base(word), ".")
		return slices.Contains([]string{"npm", "npx", "pnpm", "yarn"}, name)
	})
}
