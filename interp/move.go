//go:build unix

package interp

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/interp/internal/vars"
)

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
	var e encoder
	e.strings(snapshotVersion, next, sh.dir)
	e.numbers(sh.status, sh.currentUmask(), sh.proc.commandCount)
	e.list(sh.proc.config.Env)
	e.list(sh.history.Commands)
	e.numbers(len(sh.completions.m))
	for name, rule := range sh.completions.m {
		e.strings(describeCompletion(name, rule))
	}
	sh.encodeDefinitions(&e)
	take(e.String())
	sh.traps.clear()
	sh.moved, sh.status = true, 0
	return true
}

// arrive takes the state of a shell that has moved here, and returns the
// command that it was about to run.
func (sh *shell) arrive(state string) (next string) {
	d := &decoder{text: state}
	if d.string() != snapshotVersion {
		sh.warn("warning: gsh was replaced, so this shell starts afresh")
		return ""
	}
	next, dir, status := d.string(), d.string(), d.number()
	unix.Umask(d.number())
	sh.proc.commandCount = d.number()
	oldEnv := d.list()
	if commands := d.list(); sh.proc.config.History == nil {
		sh.history.Commands = commands
	}
	for range d.count() {
		sh.evaluate(d.string(), "", 1)
	}
	controlsJobs := sh.options[optMonitor]
	sh.vars = vars.NewTable(len(oldEnv) + 64)
	sh.decodeDefinitions(d)
	sh.options[optMonitor] = sh.options[optMonitor] && controlsJobs
	// What the new sandbox sets differently replaces what the old one set.
	newEnv := sh.proc.config.Env
	for _, entry := range oldEnv {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(newEnv, entry) && name != "PWD" && name != "OLDPWD" {
			sh.vars.Remove(name)
		}
	}
	for _, entry := range newEnv {
		if !slices.Contains(oldEnv, entry) && !strings.HasPrefix(entry, "PWD=") && !strings.HasPrefix(entry, "OLDPWD=") {
			sh.importEntry(entry)
		}
	}
	if sh.moveTo(dir) == nil {
		sh.dir = dir
	}
	sh.export("PWD", sh.dir)
	sh.setStatus(status)
	return next
}
