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

// builtin is a command that the shell runs itself. args do not include its name.
type builtin func(sh *shell, args []string) int

// findBuiltin returns nil for a name that is no builtin, or one that is disabled.
func (sh *shell) findBuiltin(name string) builtin {
	if len(sh.disabled.m) > 0 && sh.disabled.m[name] {
		return nil
	}
	return builtinNamed(name)
}

// builtinNamed is a switch because a map would have to be built at every start.
func builtinNamed(name string) builtin {
	switch name {
	case "alias":
		return builtinAlias
	case "bg":
		return builtinBg
	case "bind":
		return builtinBind
	case "break":
		return builtinBreak
	case "builtin":
		return builtinBuiltin
	case "caller":
		return builtinCaller
	case "cd":
		return builtinCd
	case "command":
		return builtinCommand
	case "compgen":
		return builtinCompgen
	case "complete":
		return builtinComplete
	case "compopt":
		return builtinCompopt
	case "continue":
		return builtinContinue
	case "declare", "typeset":
		return builtinDeclare
	case "dirs":
		return builtinDirs
	case "disown":
		return builtinDisown
	case "echo":
		return builtinEcho
	case "enable":
		return builtinEnable
	case "eval":
		return builtinEval
	case "exec":
		return builtinExec
	case "exit":
		return builtinExit
	case "export":
		return builtinExport
	case "false":
		return builtinFalse
	case "fc":
		return builtinFc
	case "fg":
		return builtinFg
	case "getopts":
		return builtinGetopts
	case "hash":
		return builtinHash
	case "help":
		return builtinHelp
	case "history":
		return builtinHistory
	case "jobs":
		return builtinJobs
	case "kill":
		return builtinKill
	case "let":
		return builtinLet
	case "local":
		return builtinLocal
	case "logout":
		return builtinLogout
	case "mapfile", "readarray":
		return builtinMapfile
	case "popd":
		return builtinPopd
	case "printf":
		return builtinPrintf
	case "pushd":
		return builtinPushd
	case "pwd":
		return builtinPwd
	case "read":
		return builtinRead
	case "readonly":
		return builtinReadonly
	case "return":
		return builtinReturn
	case "set":
		return builtinSet
	case "shift":
		return builtinShift
	case "shopt":
		return builtinShopt
	case ".", "source":
		return builtinSource
	case "suspend":
		return builtinSuspend
	case "[", "test":
		return builtinTest
	case "times":
		return builtinTimes
	case "trap":
		return builtinTrap
	case ":", "true":
		return builtinTrue
	case "type":
		return builtinType
	case "ulimit":
		return builtinUlimit
	case "umask":
		return builtinUmask
	case "unalias":
		return builtinUnalias
	case "unset":
		return builtinUnset
	case "wait":
		return builtinWait
	}
	return nil
}

func isSpecialBuiltin(name string) bool {
	switch name {
	case ".", ":", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift", "source", "times", "trap", "unset":
		return true
	}
	return false
}

// runBuiltin runs the builtin that args name, if the guard lets it.
func (sh *shell) runBuiltin(run builtin, args []string, last bool) int {
	if guard := sh.proc.config.Guard; guard != nil && guard.Watches(args[0]) {
		if _, err := sh.ask(Command{Args: args, Builtin: true, Env: sh.environ("")}); err != nil {
			return statusRefused
		}
	}
	sh.builtin, sh.last = args[0], last
	return run(sh, args[1:])
}

func builtinTrue(*shell, []string) int { return 0 }

func builtinFalse(*shell, []string) int { return 1 }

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
			builtinHelp(sh, []string{sh.builtin})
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
