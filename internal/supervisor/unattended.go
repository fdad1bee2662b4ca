//go:build unix

package supervisor

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/environ"
)

// agentsCall reports whether a model, and no person, reads the call's output. An
// agent's snapshot is left as it is, since the agent loads it again.
func (r *reporter) agentsCall() bool {
	return r.caller != "" && !r.here.Person && !r.wrapper.Startup && r.launcher == nil
}

// shellStreams returns the descriptors that the shell starts with.
func (g *guard) shellStreams(shell Shell, inherited []int) (map[int]int, error) {
	descriptors := standardAnd(inherited)
	if !g.agentsCall() {
		return descriptors, nil
	}
	if err := g.relayOutput(descriptors); err != nil {
		return nil, err
	}
	// A call whose output is captured was not given a terminal. Any that it has
	// inherited is the agent's own, where a prompt would take the person's keys.
	if in := shell.Invocation; (in.HasCommand || in.Script != "") && !isTerminal(1) {
		leaveTerminal()
		if isTerminal(0) && !isTerminal(2) {
			if null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
				descriptors[0] = null
			}
		}
	}
	return descriptors, nil
}

// leaveTerminal makes /dev/tty fail for this process and its descendants. A
// session's leader keeps it: that terminal is the call's own, and would hang up.
func leaveTerminal() {
	if session, _ := unix.Getsid(0); session == os.Getpid() {
		return
	}
	if tty, err := openTerminal(); err == nil {
		_ = unix.IoctlSetInt(tty, unix.TIOCNOTTY, 0) // at worst the call keeps it
		unix.Close(tty)
	}
}

func openTerminal() (int, error) {
	return unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

func hasTerminal() bool {
	tty, err := openTerminal()
	if err == nil {
		unix.Close(tty)
	}
	return err == nil
}

// unattended returns an environment in which editors, pagers and credential
// prompts do not wait. What the command sets itself still wins.
func unattended(env environ.List, command string) environ.List {
	const noEditor, noPager = "true", "cat"
	settings := environ.List{
		"EDITOR=" + noEditor, "VISUAL=" + noEditor, "PAGER=" + noPager, "GIT_PAGER=" + noPager, "GH_PAGER=" + noPager,
		"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1", "PIP_NO_INPUT=1",
	}
	// Without a terminal ssh fails by itself. sshpass answers on one of its own.
	if hasTerminal() && !strings.Contains(command, "sshpass") {
		settings = append(settings, "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
	}
	// GIT_EDITOR outranks the user's core.editor, but also `git -c core.editor=X` and `EDITOR=X git`.
	if lower := strings.ToLower(command); !strings.Contains(lower, "editor=") && !strings.Contains(lower, "visual=") {
		settings = append(settings, "GIT_EDITOR="+noEditor)
	}
	kept := make(environ.List, 0, len(env)+len(settings))
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		switch _, replaced := settings.Lookup(name); {
		case replaced, name == "GIT_EDITOR":
		case name == "GPG_TTY": // it sends pinentry to the agent's terminal
		case isOwnEditor(name):
			kept = append(kept, name+"="+noEditor)
		case isOwnPager(name):
			kept = append(kept, name+"="+noPager)
		default:
			kept = append(kept, entry)
		}
	}
	return append(kept, settings...)
}

// isOwnEditor and isOwnPager name the variables by which single tools overrule EDITOR and PAGER.
func isOwnEditor(name string) bool {
	switch name {
	case "GIT_SEQUENCE_EDITOR", "GH_EDITOR", "HGEDITOR", "JJ_EDITOR", "KUBE_EDITOR", "SVN_EDITOR", "SUDO_EDITOR", "SYSTEMD_EDITOR",
		"PSQL_EDITOR", "SOPS_EDITOR", "BUNDLER_EDITOR", "FCEDIT":
		return true
	}
	return false
}

func isOwnPager(name string) bool {
	switch name {
	case "MANPAGER", "AWS_PAGER", "SYSTEMD_PAGER", "PSQL_PAGER", "BAT_PAGER", "DELTA_PAGER", "GLAB_PAGER", "JJ_PAGER", "PERLDOC_PAGER", "RI_PAGER":
		return true
	}
	return false
}
