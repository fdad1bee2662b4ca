// Package files says which files a known program reads, writes or removes.
package files

import (
	"path"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/inline"
)

// Op is a way to use a file.
type Op int

// The operations. Those from Create on change something.
const (
	Read       Op = iota
	Peek          // prints a part as it is
	Print         // prints the whole as it is
	Copy          // reads it, and all below it, into another place
	Create        // makes it if it is missing
	Chmod         // changes its mode or owner
	ChmodTree     // the same for all below it
	Edit          // changes or extends its content
	Fill          // writes files below it
	Overwrite     // replaces its content
	Replace       // replaces the entry, even a link
	Move          // takes it away to another place
	Remove        // removes it unless it is a folder that holds something
	RemoveTree    // removes it and all below it
)

// Writes reports whether the operation changes anything.
func (op Op) Writes() bool { return op >= Create }

// Access is one use of one operand.
type Access struct {
	Path string
	Op   Op
}

type list []Access

func (l *list) add(op Op, paths ...string) {
	for _, path := range paths {
		if path != "" && path != "-" {
			*l = append(*l, Access{path, op})
		}
	}
}

// Accesses returns the files that a command names, and what it does to each.
func Accesses(c *facts.Command) []Access {
	var l list
	args := c.Rest()
	if len(args) == 1 && args[0] == "--help" {
		return nil
	}
	if c.Code != "" && argv.IsInterpreter(c.Program) {
		l.inlineCode(c)
	}
	_ = l.reading(c) || l.removing(c) || l.copying(c) || l.editing(c) || l.archiving(c) || l.transferring(c) || l.installing(c)
	return l
}

func (l *list) removing(c *facts.Command) bool {
	switch c.Program {
	case "rm":
		o := argv.Parse(c.Rest(), "").Unabbreviated("--recursive --force")
		if o.Has("-r -R --recursive") {
			l.add(RemoveTree, o.Operands...)
		} else {
			l.add(Remove, o.Operands...)
		}
	case "rimraf", "del-cli", "trash", "trash-put":
		l.add(RemoveTree, argv.Parse(c.Rest(), "").Operands...)
	case "rmdir", "unlink":
		l.add(Remove, argv.Parse(c.Rest(), "").Operands...)
	case "shred":
		l.add(Overwrite, argv.Parse(c.Rest(), "-n -s --iterations --size").Operands...)
	case "find", "fd":
		search := ParseSearch(c)
		if l.add(Overwrite, search.Outputs...); search.Deletes {
			c.Bulk = true
			l.add(Remove, search.Matches(Deleted)...)
		}
	default:
		return false
	}
	return true
}

func (l *list) copying(c *facts.Command) bool {
	valued, source, target := "-t -S --target-directory --suffix", Copy, Overwrite
	switch c.Program {
	case "cp", "ditto":
	case "mv":
		source, target = Move, Replace
	case "install":
		valued, target = valued+" -m -o -g --mode --owner --group", Replace
	case "ln":
		target = Replace
	default:
		return false
	}
	o := argv.Parse(c.Rest(), valued)
	sources, destination := o.Operands, o.Value("-t --target-directory")
	if c.Program == "install" && o.Has("-d --directory") {
		l.add(Create, sources...)
		return true
	}
	isFolder := destination != ""
	if !isFolder && len(sources) > 1 {
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
		isFolder = !o.Has("-T --no-target-directory") && (c.Program != "ln" || !o.Has("-n -h")) &&
			(len(sources) > 1 || strings.HasSuffix(destination, "/") || fsys.IsDir(facts.Abs(c.Dir, destination)))
	}
	if c.Program != "ln" || !o.Has("-s --symbolic") {
		l.add(source, sources...)
	}
	if c.Program != "ln" && o.Has("-n --no-clobber") {
		target = Create
	}
	if !isFolder {
		l.add(target, destination)
		return true
	}
	for _, name := range sources {
		l.add(target, strings.TrimSuffix(destination, "/")+"/"+path.Base(name))
	}
	return true
}

func (l *list) editing(c *facts.Command) bool {
	args := c.Rest()
	switch c.Program {
	case "tee", "sponge":
		if o := argv.Parse(args, ""); o.Has("-a --append") {
			l.add(Edit, o.Operands...)
		} else {
			l.add(Overwrite, o.Operands...)
		}
	case "touch":
		l.add(Create, argv.Parse(args, "-d -t -r --date --reference").Operands...)
	case "mkdir", "mkfifo":
		l.add(Create, argv.Parse(args, "-m --mode").Operands...)
	case "truncate":
		l.add(Overwrite, argv.Parse(args, "-s -r --size --reference").Operands...)
	case "fallocate":
		l.add(Edit, argv.Parse(args, "-l -o --length --offset").Operands...)
	case "chmod", "chown", "chgrp", "chattr", "setfacl":
		l.permissions(args)
	case "dd", "dcfldd":
		for _, arg := range args {
			if name, value, _ := strings.Cut(arg, "="); name == "of" {
				l.add(Overwrite, value)
			} else if name == "if" {
				l.add(Read, value)
			}
		}
	case "perl", "ruby":
		if o := argv.Parse(args, "-e -E -I -M -r"); inPlace(args) {
			l.add(Edit, o.Operands...)
		} else if o.Has("-n -p") {
			l.add(Read, o.Operands...)
		}
	case "ed", "ex", "vi", "vim", "nvim", "nano", "emacs", "dos2unix", "unix2dos":
		l.add(Edit, argv.Parse(args, "-c -u -S --cmd --eval").Operands...)
	case "sd":
		l.add(Edit, argv.From(argv.Parse(args, "").Operands, 2)...)
	case "patch":
		o := argv.Parse(args, "-p -i -d -o -F --directory --input")
		l.add(Edit, o.Operand(0))
		l.add(Fill, o.Value("-d --directory"))
	case "ssh-keygen":
		if o := argv.Parse(args, "-f -t -b -C -N -P -F -R -E -m"); o.Has("-t") {
			l.add(Overwrite, o.Value("-f"))
		}
	case "go", "gcc", "cc", "g++", "clang", "clang++", "rustc":
		for i, arg := range args {
			if arg == "-o" {
				l.add(Create, argv.At(args, i+1))
			}
		}
	default:
		return false
	}
	return true
}

func inPlace(args []string) bool {
	for _, arg := range args {
		if !argv.IsFlag(arg) {
			break
		}
		if letters, _, _ := strings.Cut(arg[1:], "i"); len(letters) < len(arg)-1 && strings.Trim(letters, "pnlaw0") == "" {
			return true
		}
	}
	return false
}

func (l *list) permissions(args []string) {
	op, hasMode := Chmod, false
	var operands []string
	for _, arg := range args {
		switch {
		case arg == "--recursive" || argv.IsFlag(arg) && arg[1] != '-' && strings.Contains(arg, "R"):
			op = ChmodTree
		case strings.HasPrefix(arg, "--reference"), argv.IsFlag(arg) && strings.Trim(arg[1:], "rwxXsti") == "":
			hasMode = true
		case !argv.IsFlag(arg):
			operands = append(operands, arg)
		}
	}
	if !hasMode {
		operands = argv.From(operands, 1)
	}
	l.add(op, operands...)
}

// inlineCode finds the secrets that a one-liner opens, and its writes outside the
// workspace. The rest are left to undo, except for a removal of everything.
func (l *list) inlineCode(c *facts.Command) {
	for _, use := range inline.Scan(c.Program, c.Code) {
		file := use.Argument
		if file == "~" || strings.HasPrefix(file, "~/") {
			file = c.Home + file[1:]
		}
		name, after := use.Name(), strings.TrimLeft(use.After[:min(30, len(use.After))], ")")
		mode := strings.TrimLeft(strings.TrimPrefix(after, ", mode="), `, '"`)
		switch {
		case file == "":
		case name == "open" && strings.HasPrefix(after, ",") && mode != "" && strings.Contains("wax", mode[:1]),
			argv.In(name, "writeFileSync writeFile appendFileSync file_put_contents"), name == "Path" && strings.HasPrefix(after, ".write_"):
			if strings.HasPrefix(file, "/") && c.Zone(c.Entry(file)) == facts.Outside {
				l.add(Edit, file)
			}
		case argv.In(name, "open readFileSync readFile readfile read readlines file_get_contents readTextFile readTextFileSync dotenv_values"),
			name == "Path" && strings.HasPrefix(after, ".read_"):
			l.add(Read, file)
		case argv.In(name, "rmtree rmSync rm_rf rm_r remove_tree"):
			if entry := c.Entry(file); entry == "/" || entry == c.Home || entry == c.Workspace || entry == c.GitDir {
				l.add(RemoveTree, file)
			}
		}
	}
}
