//go:build unix

package interp

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/wire/codec"
	"gsh/interp/internal/recall"
	"gsh/interp/internal/vars"
)

// departure is what a shell takes along beside its definitions.
type departure struct {
	next, dir                   string
	status, umask, commandCount int
	// completions holds commands of the complete builtin.
	env, history, completions []string
}

func (d *departure) Fields(c *codec.Codec) {
	c.Strings(&d.next, &d.dir)
	c.Ints(&d.status, &d.umask, &d.commandCount)
	c.Lists(&d.env, &d.history, &d.completions)
}

// moves hands the shell's state to Config.Move, if that wants it. next is a
// command that has been read and is yet to run.
func (sh *shell) moves(next string) bool {
	move := sh.proc.config.Move
	if move == nil {
		return false
	}
	take := move(&view{sh: sh}, next)
	if take == nil {
		return false
	}
	state := &departure{
		next: next, dir: sh.dir, status: sh.status, umask: sh.currentUmask(), commandCount: sh.proc.commandCount,
		env: sh.proc.config.Env, history: sh.history.Commands,
	}
	for name, rule := range sh.completions.m {
		state.completions = append(state.completions, describeCompletion(name, rule))
	}
	c := new(codec.Codec)
	transferVersion(c)
	state.Fields(c)
	sh.transferDefinitions(c)
	take(string(c.Bytes()))
	sh.traps.clear()
	sh.moved, sh.status = true, 0
	return true
}

// arrive takes the state of a shell that has moved here, and returns the
// command that it was about to run.
func (sh *shell) arrive(state string) (next string) {
	c := codec.Reader([]byte(state))
	if !transferVersion(c) {
		sh.warn("warning: gsh was replaced, so this shell starts afresh")
		return ""
	}
	var old departure
	old.Fields(c)
	unix.Umask(old.umask)
	sh.proc.commandCount = old.commandCount
	if sh.proc.config.History == nil {
		sh.history = recall.New(old.history, nil)
	}
	for _, command := range old.completions {
		sh.evaluate(command, "", 1)
	}
	controlsJobs := sh.options[optMonitor]
	sh.vars = vars.NewTable(len(old.env) + 64)
	sh.transferDefinitions(c)
	sh.options[optMonitor] = sh.options[optMonitor] && controlsJobs
	// What the new sandbox sets differently replaces what the old one set.
	newEnv := sh.proc.config.Env
	for _, entry := range old.env {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(newEnv, entry) && name != "PWD" && name != "OLDPWD" {
			sh.vars.Remove(name)
		}
	}
	for _, entry := range newEnv {
		if !slices.Contains(old.env, entry) && !strings.HasPrefix(entry, "PWD=") && !strings.HasPrefix(entry, "OLDPWD=") {
			sh.importEntry(entry)
		}
	}
	if sh.moveTo(old.dir) == nil {
		sh.dir = old.dir
	}
	sh.export("PWD", sh.dir)
	sh.setStatus(old.status)
	return old.next
}
