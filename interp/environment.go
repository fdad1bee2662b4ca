//go:build unix

package interp

import (
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/account"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

func hostType() string {
	switch runtime.GOARCH {
	case "amd64":
		return "x86_64"
	case "arm64":
		return "aarch64"
	}
	return runtime.GOARCH
}

func systemType() string {
	if runtime.GOOS == "linux" {
		return "linux-gnu"
	}
	return runtime.GOOS
}

func machineType() string {
	switch {
	case runtime.GOOS == "darwin":
		return hostType() + "-apple-darwin"
	case runtime.GOARCH == "amd64":
		return "x86_64-pc-" + systemType()
	}
	return hostType() + "-unknown-" + systemType()
}

// initVariables takes in the environment, and sets what bash sets at its start.
func (sh *shell) initVariables(env []string) {
	for _, entry := range env {
		sh.importEntry(entry)
	}
	for _, d := range dynamicNames {
		v := sh.vars.Edit(d.name)
		if d.name == "SECONDS" && v.IsSet() {
			seconds, _ := parseInteger(sh.value(d.name))
			sh.epoch = sh.epoch.Add(-time.Duration(seconds) * time.Second)
		}
		v.Change(d.attributes|vars.Dynamic, 0)
		v.Clear()
	}
	own := func(name, value string, attributes vars.Attributes) {
		v := sh.vars.Edit(name)
		v.Set(value)
		v.Change(attributes, 0)
	}
	own("BASH", sh.ownPath(), 0)
	own("BASH_VERSION", bashVersion, 0)
	own("IFS", defaultIFS, 0)
	own("OPTERR", "1", 0)
	own("OPTIND", "1", vars.Integer)
	own("PPID", strconv.Itoa(sh.proc.parent), vars.Integer|vars.ReadOnly)
	own("UID", strconv.Itoa(os.Getuid()), vars.Integer|vars.ReadOnly)
	own("EUID", strconv.Itoa(os.Geteuid()), vars.Integer|vars.ReadOnly)
	level, _ := parseInteger(sh.value("SHLVL"))
	own("SHLVL", strconv.FormatInt(max(0, level+1)%1000, 10), vars.Exported)
	if os.Geteuid() == 0 || sh.vars.Get("PS4") == nil { // bash does not let root's environment run commands through it
		own("PS4", "+ ", 0)
	}
	if in := sh.proc.config.Invocation; in.HasCommand {
		own("BASH_EXECUTION_STRING", in.Command, 0)
	}
	sh.setArray("BASH_VERSINFO", []string{"5", "2", "15", "1", "release", machineType()})
	sh.vars.Edit("BASH_VERSINFO").Change(vars.ReadOnly, 0)

	var system unix.Utsname
	_ = unix.Uname(&system) // at worst the name is empty
	for _, d := range [...][2]string{
		{"HOSTNAME", unix.ByteSliceToString(system.Nodename[:])}, {"HOSTTYPE", hostType()}, {"MACHTYPE", machineType()},
		{"OSTYPE", systemType()}, {"PATH", defaultPath}, {"TERM", "dumb"}, {"COMP_WORDBREAKS", " \t\n\"'@><=;|&(:"},
	} {
		if sh.vars.Get(d[0]) == nil {
			own(d[0], d[1], 0)
		}
	}
	if sh.vars.Get("SHELL") == nil {
		own("SHELL", account.Own().Shell, 0)
	}
	if sh.vars.Get("POSIXLY_CORRECT") != nil || sh.options[optPosix] {
		sh.setOption(optPosix, true)
	}
	sh.initDirectory()
}

// ownPath is $BASH, which scripts use to start the same shell again.
func (sh *shell) ownPath() string {
	name := strings.TrimPrefix(sh.proc.config.Invocation.Name, "-")
	if path.IsAbs(name) {
		return name
	}
	executable, err := os.Executable()
	if err != nil {
		return name
	}
	// A link keeps its own name, if the name really leads here.
	if !strings.Contains(name, "/") {
		name, _ = sh.search(name, sh.value("PATH"))
	}
	if !sh.binaryTest(name, "-ef", executable) {
		return executable
	} else if !path.IsAbs(name) {
		return path.Join(sh.physicalDir(), name)
	}
	return name
}

func (sh *shell) importEntry(entry string) {
	name, value, found := strings.Cut(entry, "=")
	function, isFunction := strings.CutPrefix(name, "BASH_FUNC_")
	function, marked := strings.CutSuffix(function, "%%")
	switch {
	case sh.proc.config.Invocation.restricted && (isFunction || name == "SHELLOPTS"):
	case !found, name == "_", (name == "PS1" || name == "PS2") && !sh.interactive:
	case isFunction && marked && strings.HasPrefix(value, "() {") && !strings.Contains(function, "/"):
		sh.setFunction(function, importFunction(function, value, "environment", 0, vars.Exported))
	case !tree.IsName(name):
		sh.proc.foreign = append(sh.proc.foreign, entry)
	case name == "SHELLOPTS", name == "BASHOPTS":
		family := setOptions
		if name == "BASHOPTS" {
			family = shoptOptions
		}
		for word := range strings.SplitSeq(value, ":") {
			if o, ok := family.find(word); ok && o != optLoginShell {
				sh.setOption(o, true)
			}
		}
		// environ adds the present value, so the table's stays empty.
		sh.vars.Edit(name).Change(vars.Exported, 0)
	default:
		sh.export(name, value)
	}
}
