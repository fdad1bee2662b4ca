//go:build unix

package interp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/interp/internal/files"
)

// builtin is a command that the shell runs itself.
type builtin struct {
	// run gets the options, and the arguments after them.
	run func(sh *shell, f flagSet, args []string) int
	// known holds the options, as flags takes them.
	known string
}

// ownFlags is for a builtin that gets all its arguments as they are.
const ownFlags = "-"

// call takes the arguments after the builtin's name.
func (b builtin) call(sh *shell, args []string) int {
	if b.known == ownFlags {
		return b.run(sh, nil, args)
	}
	f, args, ok := sh.flags(args, b.known)
	if !ok {
		return sh.misused(2)
	}
	return b.run(sh, f, args)
}

// findBuiltin finds nothing for a builtin that is disabled.
func (sh *shell) findBuiltin(name string) (b builtin, found bool) {
	if len(sh.disabled.m) == 0 || !sh.disabled.m[name] {
		b = builtinNamed(name)
	}
	return b, b.run != nil
}

func (sh *shell) hasBuiltin(name string) bool {
	_, found := sh.findBuiltin(name)
	return found
}

func isBuiltin(name string) bool { return builtinNamed(name).run != nil }

// builtinNamed is a switch because a map would have to be built at every start.
func builtinNamed(name string) builtin {
	switch name {
	case "alias":
		return builtin{builtinAlias, "p"}
	case "bg":
		return builtin{builtinBg, ""}
	case "bind":
		return builtin{builtinBind, "lpsvPSVXm:f:q:u:r:x:"}
	case "break":
		return builtin{builtinBreak, ownFlags}
	case "builtin":
		return builtin{builtinBuiltin, ""}
	case "caller":
		return builtin{builtinCaller, ownFlags}
	case "cd":
		return builtin{builtinCd, "LPe"}
	case "command":
		return builtin{builtinCommand, "pvV"}
	case "compgen":
		return builtin{builtinCompgen, completionFlags}
	case "complete":
		return builtin{builtinComplete, completionFlags + "prDEI"}
	case "compopt":
		return builtin{builtinCompopt, "+o:DEI"}
	case "continue":
		return builtin{builtinContinue, ownFlags}
	case "declare", "typeset":
		return builtin{builtinDeclare, declareFlags}
	case "dirs":
		return builtin{builtinDirs, ownFlags}
	case "disown":
		return builtin{builtinDisown, "ahr"}
	case "echo":
		return builtin{builtinEcho, ownFlags}
	case "enable":
		return builtin{builtinEnable, "adnpsf:"}
	case "eval":
		return builtin{builtinEval, ""}
	case "exec":
		return builtin{builtinExec, "cla:"}
	case "exit":
		return builtin{builtinExit, ownFlags}
	case "export":
		return builtin{builtinExport, "aAfnp"}
	case "false":
		return builtin{builtinFalse, ownFlags}
	case "fc":
		return builtin{builtinFc, ownFlags}
	case "fg":
		return builtin{builtinFg, ""}
	case "getopts":
		return builtin{builtinGetopts, ""}
	case "hash":
		return builtin{builtinHash, "dlp:rt"}
	case "help":
		return builtin{builtinHelp, "dms"}
	case "history":
		return builtin{builtinHistory, "acd:nprsw"}
	case "jobs":
		return builtin{builtinJobs, "lnprs"}
	case "kill":
		return builtin{builtinKill, ownFlags}
	case "let":
		return builtin{builtinLet, ownFlags}
	case "local":
		return builtin{builtinLocal, ownFlags}
	case "logout":
		return builtin{builtinLogout, ownFlags}
	case "mapfile", "readarray":
		return builtin{builtinMapfile, "td:n:O:s:u:C:c:"}
	case "popd":
		return builtin{builtinPopd, ownFlags}
	case "printf":
		return builtin{builtinPrintf, "v:"}
	case "pushd":
		return builtin{builtinPushd, ownFlags}
	case "pwd":
		return builtin{builtinPwd, "LP"}
	case "read":
		return builtin{builtinRead, "ersa:d:i:n:N:p:t:u:"}
	case "readonly":
		return builtin{builtinReadonly, "aAfnp"}
	case "return":
		return builtin{builtinReturn, ownFlags}
	case "set":
		return builtin{builtinSet, ownFlags}
	case "shift":
		return builtin{builtinShift, ownFlags}
	case "shopt":
		return builtin{builtinShopt, "psuoq"}
	case ".", "source":
		return builtin{builtinSource, ""}
	case "suspend":
		return builtin{builtinSuspend, "f"}
	case "[", "test":
		return builtin{builtinTest, ownFlags}
	case "times":
		return builtin{builtinTimes, ownFlags}
	case "trap":
		return builtin{builtinTrap, "lp"}
	case ":", "true":
		return builtin{builtinTrue, ownFlags}
	case "type":
		return builtin{builtinType, "afptP"}
	case "ulimit":
		return builtin{builtinUlimit, ownFlags}
	case "umask":
		return builtin{builtinUmask, "pS"}
	case "unalias":
		return builtin{builtinUnalias, "a"}
	case "unset":
		return builtin{builtinUnset, "fvn"}
	case "wait":
		return builtin{builtinWait, "fnp:"}
	}
	return builtin{}
}

func isSpecialBuiltin(name string) bool {
	switch name {
	case ".", ":", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift", "source", "times", "trap", "unset":
		return true
	}
	return false
}

// runBuiltin runs the builtin that args name, if the guard lets it.
func (sh *shell) runBuiltin(b builtin, args []string, last bool) int {
	if guard := sh.proc.config.Guard; guard != nil && guard.Watches(args[0]) {
		if _, err := sh.ask(Command{Args: args, Builtin: true, Env: sh.environ("")}); err != nil {
			return statusRefused
		}
	}
	sh.builtin, sh.last = args[0], last
	return b.call(sh, args[1:])
}

func builtinTrue(*shell, flagSet, []string) int { return 0 }

func builtinFalse(*shell, flagSet, []string) int { return 1 }

// flagSet holds a builtin's options, in the order given.
type flagSet []flag

type flag struct {
	letter byte
	// off is set for +x.
	off   bool
	value string
}

func (f flagSet) has(letter byte) bool {
	_, given := f.value(letter)
	return given
}

// value returns the argument of an option's last use.
func (f flagSet) value(letter byte) (string, bool) {
	for _, given := range slices.Backward(f) {
		if given.letter == letter && !given.off {
			return given.value, true
		}
	}
	return "", false
}

// flags reads the options at the start of args. In known, a colon follows each
// letter that takes an argument, and a leading + allows +x as well as -x. It
// reports a mistake, after which the builtin should return 2.
func (sh *shell) flags(args []string, known string) (set flagSet, rest []string, ok bool) {
	known, allowsPlus := strings.CutPrefix(known, "+")
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || allowsPlus && args[0][0] == '+') {
		word := args[0]
		if args = args[1:]; word == "--" {
			break
		}
		if word == "--help" {
			builtinHelp(sh, nil, []string{sh.builtin})
			return nil, nil, false
		}
		for i := 1; i < len(word); i++ {
			given, at := flag{letter: word[i], off: word[0] == '+'}, strings.IndexByte(known, word[i])
			switch {
			case at < 0 || word[i] == ':':
				sh.fail("%c%c: invalid option", word[0], word[i])
				sh.usage()
				return nil, nil, false
			case !strings.HasPrefix(known[at+1:], ":"):
			case i+1 < len(word):
				given.value, i = word[i+1:], len(word)
			case len(args) > 0:
				given.value, args = args[0], args[1:]
			default:
				sh.fail("-%c: option requires an argument", word[i])
				sh.usage()
				return nil, nil, false
			}
			set = append(set, given)
		}
	}
	return set, args, true
}

// withoutDashes drops the -- that may start the arguments of a builtin with ownFlags.
func withoutDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// fail reports an error of the running builtin, and returns 1.
func (sh *shell) fail(format string, args ...any) int {
	sh.warn("%s: %s", sh.builtin, fmt.Sprintf(format, args...))
	return 1
}

// usage prints how the running builtin is used, and returns 2.
func (sh *shell) usage() int {
	sh.printError(sh.builtin + ": usage: " + synopsis(sh.builtin) + "\n")
	return 2
}

// misused returns the status of an error that, in POSIX mode, ends the shell
// if it was a special builtin's.
func (sh *shell) misused(status int) int {
	if sh.options[optPosix] && !sh.interactive && !sh.demoted && isSpecialBuiltin(sh.builtin) {
		sh.exit(status)
	}
	return status
}

// write writes a builtin's output, and returns its status.
func (sh *shell) write(data []byte) int {
	if len(data) == 0 {
		return 0
	}
	err := sh.files.Get(1).Write(data)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, files.ErrTooLarge):
		sh.overLimit("command substitution: more than 128 MB of output")
	case errors.Is(err, unix.EPIPE):
		sh.raise(unix.SIGPIPE)
	}
	return sh.fail("write error: %s", describe(err))
}

func (sh *shell) print(text string) int { return sh.write([]byte(text)) }

// parseInteger reads a decimal number, with blanks around it if any.
func parseInteger(text string) (int64, bool) {
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(text, " \t\n\r\f\v"), " \t"), 10, 64)
	return n, err == nil
}
