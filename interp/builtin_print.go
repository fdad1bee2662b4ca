//go:build unix

package interp

import (
	"bytes"
	"strconv"
	"time"

	"gsh/internal/parse/printf"
)

// writeScratch writes what a builtin has built in sh.scratch, and keeps a small
// buffer for the next.
func (sh *shell) writeScratch(out []byte) int {
	if cap(out) <= 1<<16 {
		sh.scratch = out[:0]
	}
	return sh.write(out)
}

func builtinEcho(sh *shell, _ flagSet, args []string) int {
	escapes := sh.options[optXpgEcho]
	return sh.writeScratch(printf.AppendEcho(sh.scratch[:0], args, escapes, !escapes || !sh.options[optPosix]))
}

func builtinPrintf(sh *shell, f flagSet, args []string) int {
	target, assigns := f.value('v')
	if assigns && !isReference(target) {
		sh.fail("`%s': not a valid identifier", target)
		return 2
	}
	if len(args) == 0 {
		return sh.usage()
	}
	out, ok := printf.Append(sh.scratch[:0], args[0], args[1:], (*formatter)(sh))
	if !assigns {
		return max(sh.writeScratch(out), statusOf(ok))
	}
	out, _, _ = bytes.Cut(out, []byte{0})
	return statusOf(sh.setReference(target, string(out)) && ok)
}

// formatter is the shell as printf sees it.
type formatter shell

func (f *formatter) Zone() *time.Location { return (*shell)(f).zone() }

func (f *formatter) Started() time.Time { return f.proc.started }

func (f *formatter) Count(variable string, written int) {
	(*shell)(f).setReference(variable, strconv.Itoa(written))
}

func (f *formatter) Warn(message string) { (*shell)(f).fail("%s", message) }
