//go:build unix

package interp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/parse"
	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

const bashVersion = "5.2.15(1)-release"

// Run runs the shell that config describes, and returns its exit status. It
// takes over the process: it may replace it with a program, or kill it with the
// signal that ends the shell.
func Run(config Config) int {
	in := config.Invocation
	if in.Version || in.Help {
		return describeShell(in)
	}
	sh := newShell(config, append([]int{0, 1, 2}, config.Files...))
	// The guard writes to the process's standard error, so that stays open.
	sh.files.Get(2).Retain()
	sh.interactive = in.ForceInteractive || !in.HasCommand && in.Script == "" && sh.files.Get(0).IsTerminal() && sh.files.Get(2).IsTerminal()
	sh.proc.interactive = sh.interactive
	sh.zero, sh.args, sh.lastArg = in.Zero, in.Args, in.Name
	sh.initOptions(in)
	sh.initVariables(config.Env)
	return sh.proc.finish(sh.complete(func() {
		if sh.interactive {
			sh.startInteractive()
		}
		if sh.interactive && config.Resume != "" {
			sh.converse(sh.arrive(config.Resume))
			return
		}
		if sh.readStartupFiles(in); in.restricted {
			sh.options[optRestrictedShell] = true
			sh.restrict()
		}
		switch {
		case in.HasCommand:
			sh.origin, sh.inText = "-c", sh.here()
			sh.interpret(parse.NewReader(in.Command, 1), true)
		case in.Script != "":
			sh.runScript(in.Script)
		case sh.interactive:
			sh.converse("")
		default:
			reader := parse.NewReader("", 1)
			reader.More = func(string) string { return sh.inputLine() }
			sh.interpret(reader, false)
		}
	}))
}

func describeShell(in Invocation) int {
	fmt.Printf("GNU bash, version %s (%s), as provided by gsh\n", bashVersion, machineType())
	if in.Help {
		fmt.Printf("Usage:\t%[1]s [option] ...\n\t%[1]s [option] script-file ...\n"+
			"Options: -ilrs, -c command, -O shopt_option, -abefhkmnptuvxBCEHPT, -o option,\n"+
			"\t--login, --noediting, --noprofile, --norc, --posix, --rcfile file, --restricted, --verbose, --version\n", in.Name)
	}
	return 0
}

func newShell(config Config, descriptors []int) *shell {
	sh := &shell{root: true, id: os.Getpid()}
	sh.proc = newProcess(config, sh)
	sh.halt, sh.cache, sh.umask, sh.epoch = sh.proc.halt, &cache{}, -1, sh.proc.started
	sh.vars, sh.ignored = vars.NewTable(len(config.Env)+64), sh.proc.ignoredAtStart
	for _, fd := range descriptors {
		sh.inherit(fd, files.Inherited)
	}
	return sh
}

// inherit takes over a descriptor that the process was started with.
func (sh *shell) inherit(fd int, kind files.Kind) {
	if fd > 2 {
		unix.CloseOnExec(fd)
	}
	sh.files.Set(fd, files.New(fd, kind))
}

// complete runs work as the whole of a shell's life, and then its EXIT trap.
func (sh *shell) complete(work func()) ending {
	caught := sh.protect(work)
	if caught.kind == 0 {
		caught.status = sh.status
	}
	if caught.kind == haltAll {
		sh.resume()
	}
	sh.flow = flowOn
	if status := sh.runExitTrap(caught.status); caught.kind != haltAll {
		caught.status = status
	}
	if sh.root {
		sh.endInteractive(caught.signal == unix.SIGHUP)
	}
	return ending{status: caught.status, signal: caught.signal}
}

func (sh *shell) initOptions(in Invocation) {
	for o := range optionCount {
		sh.options[o] = optionTable[o].initial
	}
	if sh.interactive {
		for _, o := range []option{optEmacs, optHistory, optMonitor, optExpandAliases} {
			sh.options[o] = true
		}
	}
	sh.options[optLoginShell] = in.Login
	if strings.TrimPrefix(path.Base(in.Name), "-") == "sh" {
		sh.setOption(optPosix, true)
	}
	sh.apply(in.settings)
}

func (sh *shell) readStartupFiles(in Invocation) {
	home, posix := sh.home(), sh.options[optPosix]
	if in.Login && !in.noProfile {
		sh.readStartupFile("/etc/profile")
		_ = !posix && (sh.readStartupFile(home+"/.bash_profile") || sh.readStartupFile(home+"/.bash_login")) ||
			sh.readStartupFile(home+"/.profile")
	}
	switch {
	case posix && sh.interactive:
		sh.readNamedFile("ENV")
	case posix:
	case !sh.interactive:
		sh.readNamedFile("BASH_ENV")
	case !in.Login && !in.noRC:
		sh.readStartupFile("/etc/bash.bashrc")
		sh.readStartupFile(cmp.Or(in.rcFile, home+"/.bashrc"))
	}
}

func (sh *shell) readNamedFile(variable string) {
	if name := sh.value(variable); name != "" {
		sh.protect(func() { name = sh.text(tree.NewQuoted(name)) })
		sh.readStartupFile(sh.expandTilde(name))
	}
}

// readStartupFile reports whether the file exists.
func (sh *shell) readStartupFile(name string) bool {
	if unix.Access(sh.locate(name), unix.F_OK) != nil {
		return false
	}
	sh.startup = true
	defer func() { sh.startup = false }()
	text, err := sh.readScript(name)
	if err != nil && !errors.Is(err, errRefused) {
		sh.printError(sh.zero + ": " + name + ": " + describe(err) + "\n")
	}
	if caught := sh.protect(func() { sh.source(name, text, nil) }); caught.kind == haltAll && sh.interactive && caught.signal != unix.SIGHUP {
		sh.resume()
	} else if caught.kind >= exitShell {
		panic(caught)
	}
	return true
}

func (sh *shell) runScript(name string) {
	found := name
	if !strings.Contains(name, "/") && unix.Access(name, unix.F_OK) != nil {
		found = sh.findScript(name, unix.F_OK)
	}
	text, err := sh.readScript(found)
	if err == nil && isBinary(text) {
		err = errBinary
	}
	if err != nil {
		speaker := name
		if sh.status = 126; errors.Is(err, unix.ENOENT) {
			speaker, sh.status = sh.proc.config.Invocation.Name, 127
		}
		sh.printError(speaker + ": " + name + ": " + describe(err) + "\n")
		return
	}
	sh.frames = []frame{{name: "main", source: found, args: sh.args}}
	sh.interpret(parse.NewReader(text, 1), false)
}

// inputLine reads a line of commands from standard input, and leaves the rest
// for the commands themselves.
func (sh *shell) inputLine() string {
	in := input{sh: sh, file: sh.files.Get(0)}
	defer in.finish()
	return string(in.through('\n', nil))
}
