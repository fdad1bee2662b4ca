//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// initDirectory keeps $PWD if it names the directory that the shell starts in.
func (sh *shell) initDirectory() {
	sh.dir = sh.value("PWD")
	if !path.IsAbs(sh.dir) || path.Clean(sh.dir) != sh.dir || !sh.binaryTest(sh.dir, "-ef", ".") {
		sh.dir = sh.physicalDir()
	}
	if sh.export("PWD", sh.dir); !sh.isDir(sh.value("OLDPWD")) {
		sh.vars.Remove("OLDPWD")
		sh.vars.Edit("OLDPWD").Change(vars.Exported, 0)
	}
}

// logical resolves the dots in a path as text, if the folders before them exist.
func (sh *shell) logical(name string) (dir string, ok bool) {
	if !path.IsAbs(name) {
		name = strings.TrimSuffix(sh.dir, "/") + "/" + name
	}
	dir = "/"
	for component := range strings.SplitSeq(name, "/") {
		if component == ".." && !sh.isDir(dir) {
			return "", false
		}
		dir = path.Join(dir, component)
	}
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		dir = "/" + dir
	}
	return dir, path.IsAbs(name)
}

// moveTo changes the process's directory, or in a subshell only pretends to.
func (sh *shell) moveTo(name string) error {
	if sh.root {
		return unix.Chdir(name)
	}
	if !path.IsAbs(name) {
		name = sh.physicalDir() + "/" + name
	}
	if err := unix.Access(name+"/.", unix.X_OK); err != nil {
		return err
	}
	dir, err := filepath.EvalSymlinks(name)
	if err == nil {
		sh.base = strings.TrimSuffix(dir, "/") + "/"
	}
	return err
}

// changeDirectory sets PWD and OLDPWD too.
func (sh *shell) changeDirectory(name string, physical bool) error {
	dir, ok := sh.logical(name)
	if physical || !ok || sh.moveTo(dir) != nil {
		if err := sh.moveTo(cmp.Or(name, ".")); err != nil {
			return err
		}
		dir = sh.physicalDir()
	}
	sh.set("OLDPWD", sh.value("PWD"))
	sh.dir = dir
	sh.set("PWD", dir)
	return nil
}

func (sh *shell) wantsPhysical(f flagSet) bool {
	physical := sh.options[optPhysical]
	for _, given := range f {
		physical = given.letter == 'P' || physical && given.letter != 'L'
	}
	return physical
}

func builtinCd(sh *shell, f flagSet, args []string) int {
	if len(args) > 1 {
		return sh.fail("too many arguments")
	}
	var name, variable string
	switch {
	case len(args) == 0:
		variable = "HOME"
	case args[0] == "-":
		variable = "OLDPWD"
	default:
		name = args[0]
	}
	if variable != "" {
		var set bool
		if name, set = sh.variable(variable).Value(); !set {
			return sh.fail("%s not set", variable)
		}
	}
	return sh.visit(name, sh.wantsPhysical(f), variable == "OLDPWD")
}

// visit looks for a directory as cd does, and goes there.
func (sh *shell) visit(name string, physical, announces bool) int {
	if sh.restricted {
		return sh.fail("restricted")
	}
	first, _, _ := strings.Cut(name, "/")
	if searchPath := sh.value("CDPATH"); searchPath != "" && first != "" && first != "." && first != ".." {
		for dir := range strings.SplitSeq(searchPath, ":") {
			if candidate := sh.expandTilde(cmp.Or(dir, ".")) + "/" + name; sh.isDir(candidate) {
				name, announces = candidate, dir != ""
				break
			}
		}
	}
	if sh.options[optCdableVars] && tree.IsName(name) && !sh.isDir(name) && sh.isDir(sh.value(name)) {
		name, announces = sh.value(name), true
	}
	if err := sh.changeDirectory(name, physical); err != nil {
		return sh.fail("%s: %s", quote.Printable(name), describe(err))
	}
	if announces {
		return sh.print(sh.dir + "\n")
	}
	return 0
}

func builtinPwd(sh *shell, f flagSet, _ []string) int {
	dir := sh.dir
	if sh.wantsPhysical(f) || dir == "" {
		if dir = sh.physicalDir(); !sh.isDir(dir) {
			return sh.fail("error retrieving current directory: getcwd: cannot access parent directories: No such file or directory")
		}
	}
	return sh.print(dir + "\n")
}

// directories returns a copy of the stack, with the present directory first.
func (sh *shell) directories() []string { return append([]string{sh.dir}, sh.dirStack...) }

// stackIndex reads N, +N or -N. The index is negative if it is out of range.
func stackIndex(text string, size int) (index int, isIndex bool) {
	n, err := strconv.Atoi(text)
	if strings.HasPrefix(text, "-") {
		n += size - 1
	}
	if n >= size {
		n = -1
	}
	return n, err == nil
}

// stackArguments is what pushd, popd and dirs were given.
type stackArguments struct {
	letters string
	// index is negative unless one was given.
	index int
	names []string
}

func (sh *shell) stackArguments(args []string, known string) (a stackArguments, status int) {
	a.index = -1
	for i, arg := range args {
		index, isIndex := stackIndex(arg, len(sh.dirStack)+1)
		switch {
		case arg == "--":
			a.names = append(a.names, args[i+1:]...)
			return a, 0
		case len(arg) < 2 || arg[0] != '-' && arg[0] != '+':
			a.names = append(a.names, arg)
		case len(arg) == 2 && arg[0] == '-' && strings.Contains(known, arg[1:]):
			a.letters += arg[1:]
		case !isIndex:
			sh.fail("%s: invalid number", arg)
			return a, sh.usage()
		case index < 0 && len(sh.dirStack) == 0:
			return a, sh.fail("directory stack empty")
		case index < 0 && sh.builtin == "dirs":
			return a, sh.fail("%s: directory stack index out of range", arg[1:])
		case index < 0:
			return a, sh.fail("%s: directory stack index out of range", arg)
		default:
			a.index = index
		}
	}
	return a, 0
}

func builtinPushd(sh *shell, _ flagSet, args []string) int {
	a, status := sh.stackArguments(args, "n")
	dirs := sh.directories()
	switch {
	case status != 0:
		return status
	case len(a.names) > 1:
		return sh.fail("too many arguments")
	case len(a.names) == 1 && a.names[0] == "-":
		dirs = slices.Insert(dirs, 0, sh.value("OLDPWD"))
	case len(a.names) == 1:
		dirs = slices.Insert(dirs, 0, a.names[0])
	case a.index >= 0:
		dirs = slices.Concat(dirs[a.index:], dirs[:a.index])
	case len(dirs) == 1:
		return sh.fail("no other directory")
	default:
		dirs[0], dirs[1] = dirs[1], dirs[0]
	}
	if a.letters == "" && sh.visit(dirs[0], sh.options[optPhysical], false) != 0 {
		return 1
	}
	if a.letters != "" && len(a.names) == 1 {
		dirs[1] = dirs[0]
	}
	if sh.dirStack = dirs[1:]; a.letters != "" && len(a.names) == 0 {
		return 0
	}
	return builtinDirs(sh, nil, nil)
}

func builtinPopd(sh *shell, _ flagSet, args []string) int {
	a, status := sh.stackArguments(args, "n")
	switch {
	case status != 0:
		return status
	case len(a.names) > 0:
		sh.fail("%s: invalid argument", a.names[0])
		return sh.usage()
	case len(sh.dirStack) == 0:
		return sh.fail("directory stack empty")
	case a.index <= 0 && a.letters == "" && sh.visit(sh.dirStack[0], sh.options[optPhysical], false) != 0:
		return 1
	}
	at := max(0, a.index-1)
	sh.dirStack = slices.Delete(slices.Clone(sh.dirStack), at, at+1)
	return builtinDirs(sh, nil, nil)
}

func builtinDirs(sh *shell, _ flagSet, args []string) int {
	a, status := sh.stackArguments(args, "clpv")
	switch {
	case status != 0:
		return status
	case len(a.names) > 0:
		sh.fail("%s: invalid option", a.names[0])
		return sh.usage()
	case strings.Contains(a.letters, "c"):
		sh.dirStack = nil
		return 0
	}
	dirs, home := sh.directories(), sh.value("HOME")
	for i, dir := range dirs {
		if len(home) > 1 && strings.HasPrefix(dir+"/", home+"/") && !strings.Contains(a.letters, "l") {
			dirs[i] = "~" + dir[len(home):]
		}
		if strings.Contains(a.letters, "v") {
			dirs[i] = fmt.Sprintf("%2d  %s", i, dirs[i])
		}
	}
	switch {
	case a.index >= 0:
		return sh.print(dirs[a.index] + "\n")
	case strings.ContainsAny(a.letters, "pv"):
		return sh.print(strings.Join(dirs, "\n") + "\n")
	}
	return sh.print(strings.Join(dirs, " ") + "\n")
}
