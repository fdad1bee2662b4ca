//go:build unix

package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/agent"
	"gsh/internal/profile"
	"gsh/internal/sys/environ"
	"gsh/internal/wire"
	"gsh/interp"
	"gsh/sandbox"
)

// takes reports whether a request is for a call or for the agent's hook, and serves it if so.
func (l *launcher) takes(stub *wire.Conn, request *wire.Request, fds []int) bool {
	isHook := request.Kind == wire.Subcommand && slices.Equal(request.Args, []string{"hook", string(l.agent.Name)})
	if request.Kind != wire.Call && !isHook {
		return false
	}
	files := filesOf(request, fds)
	defer closeFiles(files)
	// Where the network is shared, an ordinary call could connect too.
	parent, isMember := l.process.ParentOf(stub.PeerPid())
	if files == nil || !isMember || len(request.Args) == 0 {
		_ = stub.Send(&wire.Reply{Notice: "gsh: denied: this request is not the launched agent's\n"})
		return true
	}
	argv := slices.Concat([]string{"gsh"}, request.Args)
	if !isHook {
		// By these names gsh is only a shell. Its own options, which act outside, do not parse.
		argv = slices.Concat([]string{shellName(request.Args[0])}, request.Args[1:])
		if _, err := interp.ParseInvocation(argv); err != nil {
			_ = stub.Send(&wire.Reply{Outcome: wire.Exited, Status: wire.StatusSyntax, Notice: Failure(err)})
			return true
		}
	}
	counted := false
	l.server.whileServing(func() { l.calls.Add(1); counted = true })
	if counted {
		defer l.calls.Done()
		l.runOutside(stub, argv, &os.ProcAttr{
			Dir: request.Dir, Env: l.callEnv(request, parent), Files: files,
			Sys: &syscall.SysProcAttr{Setsid: true, Setctty: request.Has(wire.Terminal)},
		})
	}
	return true
}

// filesOf takes over a request's descriptors, by their numbers. It returns nil if they are not valid.
func filesOf(request *wire.Request, fds []int) []*os.File {
	numbers := slices.Sorted(slices.Values(request.Descriptors))
	if !validDescriptors(request, fds) || len(slices.Compact(numbers)) != len(fds) {
		wire.CloseAll(fds)
		return nil
	}
	files := make([]*os.File, slices.Max(append(numbers, 2))+1)
	for i, number := range request.Descriptors {
		files[number] = os.NewFile(uintptr(fds[i]), "passed")
	}
	return files
}

func closeFiles(files []*os.File) {
	for _, file := range files {
		file.Close() // nil and closed ones only fail
	}
}

func shellName(argv0 string) string {
	name := "bash"
	if slices.Contains([]string{"sh", "dash", "ash"}, strings.TrimPrefix(filepath.Base(argv0), "-")) {
		name = "sh"
	}
	if strings.HasPrefix(argv0, "-") {
		return "-" + name
	}
	return name
}

// runOutside starts gsh in a session of its own, away from the agent's screen, for as long as its stub lives.
func (l *launcher) runOutside(stub *wire.Conn, argv []string, attributes *os.ProcAttr) {
	if stub.Send(&wire.Reply{Outcome: wire.Allowed}) != nil {
		return
	}
	l.acted.Store(true)
	l.nextEdit()
	keepInheritedFromChildren()
	process, err := os.StartProcess(wire.Executable(), argv, attributes)
	closeFiles(attributes.Files)
	if err != nil {
		_ = stub.Send(&wire.Reply{Outcome: wire.Exited, Status: wire.StatusNoGuards, Notice: Failure(err)})
		return
	}
	// Agents signal a command's whole group, of which the stub is the only member that they can see.
	pid, leadsGroup := process.Pid, groupOf(stub) == stub.PeerPid()
	send := func(signal os.Signal, toGroup bool) {
		if toGroup && process.Signal(unix.Signal(0)) == nil {
			_ = unix.Kill(-pid, signal.(unix.Signal)) // it may just have ended
		} else {
			_ = process.Signal(signal)
		}
	}
	relayed := signalsFrom(stub, func() {
		send(unix.SIGTERM, true)
		time.AfterFunc(2*endGrace, func() { send(unix.SIGKILL, true) })
	})
	go Guarded(func() {
		for signal := range relayed {
			send(signal, leadsGroup && (signal == unix.SIGINT || signal == unix.SIGTERM || signal == unix.SIGHUP || signal == unix.SIGQUIT))
		}
	})
	state := sandbox.State{Code: wire.StatusNoGuards}
	if ended, err := process.Wait(); err == nil {
		state = stateOf(ended)
	}
	l.nextEdit()
	_ = stub.Send(replyOf(state))              // the stub may have been killed
	_ = unix.Shutdown(stub.FD(), unix.SHUT_RD) // which ends the relaying
	for range relayed {
	}
}

// callEnv returns the environment of a call's supervisor. That is the user's
// own, since the agent could otherwise choose its configuration. What the agent
// has changed goes only to the shell.
func (l *launcher) callEnv(request *wire.Request, parent sandbox.Job) environ.List {
	env := append(l.here.Env.Without(agent.Describes),
		agent.LaunchVariable+"="+string(l.agent.Name),
		agent.ParentVariable+"="+strconv.Itoa(parent.InnerPid)+" "+agent.ProgramOf(parent.Pid),
		umaskVariable+"="+strconv.Itoa(request.Umask),
	)
	if l.gate.listener != 0 {
		env = append(env, gatedVariable+"=1")
	}
	given, now := valuesOf(l.process.Env()), valuesOf(request.Env)
	perCall := callVariables()
	isTheAgents := func(name string) bool {
		return !strings.HasPrefix(name, "GSH_") && (name == "TMPDIR" || !slices.Contains(perCall, name))
	}
	for _, entry := range profile.Visible(l.here.Config.Sandbox, request.Env) {
		name, value, _ := strings.Cut(entry, "=")
		if name == "PATH" {
			value = strings.Join(slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return dir == l.wiring.Shells }), ":")
		}
		if before, was := given[name]; agent.Describes(name) {
			env = append(env, entry)
		} else if (!was || before != value) && isTheAgents(name) {
			env = append(env, setPrefix+name+"="+value)
		}
	}
	unset := slices.Clone(l.keys)
	for name := range given {
		if _, kept := now[name]; !kept && isTheAgents(name) {
			unset = append(unset, name)
		}
	}
	return append(env, unsetVariable+"="+strings.Join(unset, "="))
}

func valuesOf(env []string) map[string]string {
	values := make(map[string]string, len(env))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	return values
}
