//go:build unix

package interp

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/parse"
	"gsh/internal/sys/term"
)

func (sh *shell) startInteractive() {
	p := sh.proc
	p.catchDeadly()
	sh.startJobControl()
	sh.options[optHistexpand] = p.config.History != nil
	for _, d := range [...][2]string{{"PS1", `\s-\v\$ `}, {"PS2", "> "}, {"HISTSIZE", "1000"}} {
		if sh.vars.Get(d[0]) == nil {
			sh.set(d[0], d[1])
		}
	}
	if p.config.History != nil {
		sh.loadHistory(p.config.History)
		sh.set("HISTCONTROL", sh.valueOr("HISTCONTROL", "ignoreboth"))
	}
	sh.measureWindow()
	sh.hush()
}

// hush keeps what a person types during the start-up files from showing twice:
// once as the terminal's echo, and again at the prompt.
func (sh *shell) hush() {
	p := sh.proc
	if settings := p.modes(); settings != nil && settings.Lflag&unix.ECHO != 0 && p.config.History != nil {
		settings.Lflag &^= unix.ECHO
		setModes(p.terminal, settings)
		p.hushed = true
	}
}

// unhush comes before anything else may read the terminal.
func (sh *shell) unhush() {
	if p := sh.proc; sh.root && p.hushed {
		p.hushed = false
		if settings := p.modes(); settings != nil {
			settings.Lflag |= unix.ECHO
			setModes(p.terminal, settings)
		}
	}
}

// startJobControl takes the terminal, if the shell is in its foreground.
func (sh *shell) startJobControl() {
	p := sh.proc
	sh.options[optMonitor] = false
	fd, settings := sh.files.Get(2).Terminal()
	if settings == nil {
		if fd, settings = sh.files.Get(0).Terminal(); settings == nil {
			return
		}
	}
	group, err := term.Foreground(fd)
	if own, _ := unix.Getpgid(0); err != nil || group != own {
		return
	} else if p.firstGroup = own; own != p.pid && unix.Setpgid(0, 0) != nil {
		return
	}
	if p.terminal, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 100); err != nil {
		p.terminal = -1
		return
	}
	p.ownGroup, sh.options[optMonitor] = p.pid, true
	p.catch(unix.SIGTSTP)
	p.catch(unix.SIGTTIN)
	p.takeTerminal()
}

func (sh *shell) measureWindow() {
	if sh.proc.terminal < 0 || !sh.options[optCheckwinsize] {
		return
	}
	if size, err := unix.IoctlGetWinsize(sh.proc.terminal, unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		sh.set("COLUMNS", strconv.Itoa(int(size.Col)))
		sh.set("LINES", strconv.Itoa(int(size.Row)))
	}
}

// endInteractive hangs up on the jobs that should not outlive the shell.
func (sh *shell) endInteractive(hungUp bool) {
	if !sh.interactive {
		return
	}
	p := sh.proc
	sh.unhush()
	// The end of input may be noticed before the SIGHUP that comes with it.
	hungUp = hungUp || p.terminal >= 0 && p.modes() == nil
	if sh.options[optLoginShell] && !hungUp && !sh.moved {
		sh.protect(func() { sh.readStartupFile(sh.home() + "/.bash_logout") })
	}
	for _, j := range sh.jobs {
		var hangsUp bool
		p.update(func() {
			hangsUp = j.stopped != 0 || !j.keepOnExit && (hungUp || sh.options[optHuponexit] && sh.options[optLoginShell])
		})
		if hangsUp {
			_ = p.signalJob(j, unix.SIGHUP) // it may have just ended
		}
	}
	p.returnTerminal()
}

// mayLeave announces an exit, and refuses the first one while jobs are stopped.
func (sh *shell) mayLeave() bool {
	p := sh.proc
	if sh.options[optLoginShell] {
		sh.printError("logout\n")
	} else {
		sh.printError("exit\n")
	}
	var stopped bool
	p.update(func() { stopped = slices.ContainsFunc(sh.jobs, func(j *job) bool { return j.stopped != 0 }) })
	if !stopped || sh.warnedAt > 0 && sh.warnedAt >= p.commandCount {
		return true
	}
	sh.warnedAt = p.commandCount + 1
	sh.printError("There are stopped jobs.\n")
	return false
}

// survive runs work, and keeps an interactive shell going after an error, a
// refusal or Ctrl-C.
func (sh *shell) survive(work func()) {
	caught := sh.protect(work)
	switch {
	case caught.kind == 0:
		return
	case caught.kind == exitShell, caught.signal != 0 && caught.signal != unix.SIGINT:
		panic(caught)
	case caught.kind == haltAll:
		if sh.resume(); caught.signal == unix.SIGINT {
			sh.printError("\n")
		}
	}
	sh.setStatus(caught.status)
}

// converse reads and runs commands until the input ends or the shell moves.
func (sh *shell) converse(first string) {
	for ends := 0; !sh.moved; first = "" {
		source, err := first, error(nil)
		if first == "" {
			sh.survive(sh.attend)
			sh.reportJobs()
			sh.proc.restWitness(0)
			if sh.moves("") {
				return
			}
			sh.measureWindow()
			sh.runPromptCommands()
			source, err = sh.readCommand()
		}
		switch allowed, _ := parseInteger(sh.value("IGNOREEOF")); {
		case errors.Is(err, ErrInterrupted):
			sh.setStatus(128 + int(unix.SIGINT))
		case err != nil && int64(ends) < allowed && sh.files.Get(0).IsTerminal():
			ends++
			sh.printError("Use \"exit\" to leave the shell.\n")
		case err != nil:
			if sh.mayLeave() {
				return
			}
		case strings.TrimSpace(source) != "" && !sh.moves(source):
			ends = 0
			sh.runLine(source)
		}
	}
}

// readCommand reads lines until they make a complete command, and returns it
// with its aliases expanded. It returns nothing after a mistake.
func (sh *shell) readCommand() (source string, err error) {
	var typed string
	reader := parse.NewReader("", 1)
	reader.Alias = sh.aliasLookup()
	reader.More = func(string) (line string) {
		if err == nil {
			line, err = sh.readLine(typed)
		}
		typed += line
		return line
	}
	chunk, parseErr := reader.Next()
	for source = chunk.Text; parseErr == nil && reader.Buffered(); source += chunk.Text {
		chunk, parseErr = reader.Next()
	}
	switch {
	case errors.Is(err, errAbandoned):
		return "", nil
	case errors.Is(err, ErrInterrupted), typed == "":
		return "", err
	}
	if sh.recorded = false; sh.options[optHistory] {
		sh.record(strings.TrimSuffix(typed, "\n"))
	}
	if parseErr != nil && !errors.Is(parseErr, io.EOF) {
		sh.syntaxError(parseErr)
		return "", nil
	}
	return source, nil
}

// errAbandoned drops a command that history expansion has dealt with.
var errAbandoned = errors.New("abandoned")

// readLine returns a line with its newline. pending is the command so far.
func (sh *shell) readLine(pending string) (line string, err error) {
	variable, v := "PS1", &view{sh: sh, pending: pending}
	if pending != "" {
		variable = "PS2"
	}
	editor := sh.proc.config.Editor
	prompt := sh.promptText(variable, editor != nil)
	if sh.unhush(); editor != nil {
		line, err = editor.ReadLine(prompt, v)
	} else {
		line, err = v.ReadPlain(prompt)
	}
	if v.close(); sh.halt.reason.Load() != 0 {
		sh.survive(sh.checkHalt)
		return "", ErrInterrupted
	} else if err != nil {
		return "", err
	}
	if !sh.options[optHistexpand] || !sh.options[optHistory] {
		return line + "\n", nil
	}
	line, runs := sh.recall(line, pending)
	if !runs {
		return "", errAbandoned
	}
	return line + "\n", nil
}

// runLine runs text whose aliases are already expanded.
func (sh *shell) runLine(source string) {
	p, done := sh.proc, func(status int) int { return status }
	if p.config.OnLine != nil {
		var refusal int
		if source, done, refusal = p.config.OnLine(source, &view{sh: sh}); done == nil {
			sh.setStatus(refusal)
			return
		}
	}
	p.commandCount++
	sh.unhush()
	reported := false
	defer func() {
		if !reported {
			done(sh.status)
		}
	}()
	sh.printError(sh.promptText("PS0", false))
	sh.survive(func() {
		list, err := parseAll(source, p.commandCount, nil)
		if err != nil {
			sh.syntaxError(err)
		}
		sh.list(list, false)
	})
	reported = true
	if status := done(sh.status); status != sh.status {
		sh.setStatus(status)
	}
}
