//go:build unix

package interp

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func builtinKill(sh *shell, _ flagSet, args []string) (status int) {
	name := "TERM"
	if len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && args[0] != "--" {
		word := args[0]
		switch args = args[1:]; {
		case word == "-l" || word == "-L":
			return sh.translateSignals(args)
		case (word == "-s" || word == "-n") && len(args) == 0:
			return sh.fail("%s: option requires an argument", word)
		case word == "-s" || word == "-n":
			name, args = args[0], args[1:]
		default:
			if _, ok := parseSignal(word[1:]); ok || word[1] != 's' && word[1] != 'n' {
				name = word[1:]
			} else {
				name = word[2:]
			}
		}
	}
	args = withoutDashes(args)
	number, ok := parseSignal(name)
	if !ok || number > lastSignal {
		return sh.fail("%s: invalid signal specification", name)
	} else if len(args) == 0 {
		return sh.usage()
	}
	// As in bash, one success is enough.
	status = 1
	for _, target := range args {
		status &= sh.kill(target, syscall.Signal(number))
	}
	return status
}

func (sh *shell) kill(target string, s syscall.Signal) int {
	var err error
	switch pid, isPid := parseInteger(target); {
	case strings.HasPrefix(target, "%"):
		j := sh.findJob(target)
		if j == nil {
			return 1
		}
		err = sh.proc.signalJob(j, s)
	case target == "":
		return sh.fail("`': not a pid or valid job spec")
	case !isPid || int64(int32(pid)) != pid:
		return sh.fail("%s: arguments must be process or job IDs", target)
	default:
		err = sh.signalProcess(int(pid), s)
	}
	if err != nil {
		return sh.fail("(%s) - %s", target, describe(err))
	}
	return 0
}

func (sh *shell) signalProcess(pid int, s syscall.Signal) error {
	p := sh.proc
	if pid > firstID {
		return p.signalSubshell(pid, s)
	}
	var trapped, ignored bool
	var before int
	p.update(func() { trapped, ignored, before = p.root.trapped.has(s), p.ignored.has(s), p.delivered })
	// The kernel hands a signal to another thread, while this one runs on.
	switch group := unix.Getpgrp(); {
	case pid == os.Getpid() && (trapped || endsShell(s) && s != unix.SIGKILL):
		p.root.signalSelf(s)
		return nil
	case (pid == 0 || pid == -group) && (trapped || slices.Contains(deadly[:], s)):
		p.catchDeadly()
		err := unix.Kill(pid, s)
		if err == nil && !ignored {
			p.awaitWithin(time.Second, func() bool { return p.delivered > before })
		}
		p.consultWitness()
		return err
	}
	return unix.Kill(pid, s)
}

// signalSubshell signals a subshell by its id, or the program that it has become.
func (p *process) signalSubshell(id int, s syscall.Signal) (err error) {
	p.update(func() {
		switch sub := p.named[id]; {
		case sub == nil:
			err = unix.ESRCH
		case sub.handed != nil:
			err = unix.Kill(sub.handed.pid, s)
		case s != 0:
			sub.receive(s)
		}
	})
	return err
}

func (sh *shell) translateSignals(specs []string) (status int) {
	if len(specs) == 0 {
		return sh.listSignals()
	}
	for _, spec := range specs {
		n, isNumber := parseInteger(spec)
		if n > 128 {
			n -= 128
		}
		switch number, isName := parseSignal(spec); {
		case isNumber && n >= 0 && n <= lastSignal:
			sh.print(strings.TrimPrefix(trapName(int(n)), "SIG") + "\n")
		case isName && !isNumber:
			sh.print(strconv.Itoa(number) + "\n")
		default:
			status = sh.fail("%s: invalid signal specification", spec)
		}
	}
	return status
}
