//go:build unix

package interp

import (
	"fmt"
	"slices"
	"strings"

	"gsh/internal/parse/quote"
)

var keywords = [...]string{
	"if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done",
	"in", "function", "time", "{", "}", "!", "[[", "]]", "coproc",
}

// meaning is one thing that a command's name can stand for.
type meaning struct {
	// kind is what type -t prints, brief what command -v does, and full what type does.
	kind, brief, full string
}

// shellMeanings returns what a name stands for besides files, best first.
func (sh *shell) shellMeanings(name string, functions bool) (found []meaning) {
	if text, ok := sh.aliases.m[name]; ok && sh.options[optExpandAliases] {
		found = append(found, meaning{"alias", "alias " + name + "=" + quote.Single(text), name + " is aliased to `" + text + "'"})
	}
	if slices.Contains(keywords[:], name) {
		found = append(found, meaning{"keyword", name, name + " is a shell keyword"})
	}
	if f := sh.functions.m[name]; f != nil && functions {
		found = append(found, meaning{"function", name, name + " is a function\n" + strings.TrimSuffix(f.describe(name), "\n")})
	}
	switch {
	case !sh.hasBuiltin(name):
	case sh.options[optPosix] && isSpecialBuiltin(name):
		found = append(found, meaning{"builtin", name, name + " is a special shell builtin"})
	default:
		found = append(found, meaning{"builtin", name, name + " is a shell builtin"})
	}
	return found
}

func (sh *shell) fileMeanings(name, searchPath string, all bool) (found []meaning) {
	file := func(path string) meaning { return meaning{"file", path, name + " is " + path} }
	entry, hashed := sh.hashed.m[name]
	switch {
	case name == "":
	case strings.Contains(name, "/"):
		if sh.isExecutable(name) {
			found = append(found, file(name))
		}
	case all:
		for candidate := range sh.candidates(name, searchPath) {
			if sh.isExecutable(candidate) {
				found = append(found, file(candidate))
			}
		}
	case hashed && searchPath == sh.value("PATH"):
		sh.hashed.set(name, hashedPath{entry.path, entry.hits + 1})
		found = append(found, meaning{"file", entry.path, name + " is hashed (" + entry.path + ")"})
	default:
		if path, executable := sh.search(name, searchPath); executable || path != "" && !sh.options[optPosix] {
			found = append(found, file(path))
		}
	}
	return found
}

func builtinType(sh *shell, f flagSet, names []string) (status int) {
	onlyPaths := f.has('p') || f.has('P')
	for _, name := range names {
		var found []meaning
		if !f.has('P') {
			found = sh.shellMeanings(name, !f.has('f'))
		}
		if f.has('a') || len(found) == 0 {
			found = append(found, sh.fileMeanings(name, sh.value("PATH"), f.has('a'))...)
		} else {
			found = found[:1]
		}
		if len(found) == 0 {
			if status = 1; !onlyPaths && !f.has('t') {
				sh.fail("%s: not found", name)
			}
		}
		for _, m := range found {
			switch {
			case f.has('t'):
				sh.print(m.kind + "\n")
			case !onlyPaths:
				sh.print(m.full + "\n")
			case m.kind == "file":
				sh.print(m.brief + "\n")
			}
		}
	}
	return status
}

// describeCommands is command -v and -V, which succeed if any name is known.
func (sh *shell) describeCommands(names []string, f flagSet) int {
	status, searchPath := 1, sh.value("PATH")
	if f.has('p') {
		searchPath = standardPath
	}
	for _, name := range names {
		found := sh.shellMeanings(name, true)
		if len(found) == 0 {
			found = sh.fileMeanings(name, searchPath, false)
		}
		switch {
		case len(found) > 0 && f.has('V'):
			status = sh.print(found[0].full + "\n")
		case len(found) > 0:
			status = sh.print(found[0].brief + "\n")
		case f.has('V'):
			sh.fail("%s: not found", name)
		}
	}
	return status
}

func builtinHash(sh *shell, f flagSet, names []string) (status int) {
	switch {
	case !sh.options[optHashall]:
		return sh.fail("hashing disabled")
	case len(names) == 0 && (f.has('d') || f.has('t')):
		return sh.fail("-%c: option requires an argument", f[len(f)-1].letter)
	case f.has('r'):
		sh.hashed.clear()
	case len(names) == 0:
		return sh.listHashed(f.has('l'))
	}
	for _, name := range names {
		entry, known := sh.hashed.m[name]
		switch given, explicit := f.value('p'); {
		case strings.Contains(name, "/"):
		case explicit && sh.unhashable(given) != "":
			status = sh.fail("%s", sh.unhashable(given))
		case explicit:
			sh.hashed.set(name, hashedPath{path: given})
		case !known && (f.has('d') || f.has('t')):
			status = sh.fail("%s: not found", name)
		case f.has('d'):
			sh.hashed.remove(name)
		case f.has('t') && len(names) > 1:
			sh.print(name + "\t" + entry.path + "\n")
		case f.has('t'):
			sh.print(entry.path + "\n")
		case sh.functions.m[name] != nil || sh.hasBuiltin(name):
		default:
			if found, executable := sh.search(name, sh.value("PATH")); executable {
				sh.hashed.set(name, hashedPath{path: found})
			} else {
				status = sh.fail("%s: not found", name)
			}
		}
	}
	return status
}

func (sh *shell) listHashed(reusable bool) int {
	var out strings.Builder
	if len(sh.hashed.m) == 0 && !reusable {
		out.WriteString("hash: hash table empty\n")
	} else if !reusable {
		out.WriteString("hits\tcommand\n")
	}
	for _, name := range sh.hashedPaths().Keys() {
		if entry := sh.hashed.m[name]; reusable {
			fmt.Fprintf(&out, "builtin hash -p %s %s\n", quote.IfNeeded(entry.path), quote.IfNeeded(name))
		} else {
			fmt.Fprintf(&out, "%4d\t%s\n", entry.hits, entry.path)
		}
	}
	return sh.print(out.String())
}

func builtinEnable(sh *shell, f flagSet, names []string) (status int) {
	if f.has('f') || f.has('d') {
		return sh.fail("gsh does not support loadable builtins")
	}
	for _, name := range builtinNames() {
		off := sh.disabled.m[name]
		if len(names) == 0 && (f.has('a') || off == f.has('n')) && (!f.has('s') || isSpecialBuiltin(name)) {
			sh.print("enable " + [...]string{"-n ", ""}[statusOf(off)] + name + "\n")
		}
	}
	for _, name := range names {
		switch {
		case !isBuiltin(name):
			status = sh.fail("%s: not a shell builtin", name)
		case f.has('n'):
			sh.disabled.set(name, true)
		case sh.restricted && sh.disabled.m[name]:
			status = sh.fail("restricted")
		default:
			sh.disabled.remove(name)
		}
	}
	return status
}

func builtinAlias(sh *shell, f flagSet, args []string) (status int) {
	if f.has('p') || len(args) == 0 {
		args = append(sortedKeys(sh.aliases.m), args...)
	}
	for _, arg := range args {
		name, text, defines := strings.Cut(arg, "=")
		old, known := sh.aliases.m[arg]
		switch {
		case defines && name != "" && strings.ContainsAny(name, " \t\n|&;()<>'\"\\`$/"):
			status = sh.fail("`%s': invalid alias name", name)
		case defines && name != "":
			sh.aliases.set(name, text)
		case !known:
			status = sh.fail("%s: not found", arg)
		case sh.options[optPosix] && !f.has('p'):
			sh.print(name + "=" + quote.Single(old) + "\n")
		case name[0] == '-':
			sh.print("alias -- " + name + "=" + quote.Single(old) + "\n")
		default:
			sh.print("alias " + name + "=" + quote.Single(old) + "\n")
		}
	}
	return status
}

func builtinUnalias(sh *shell, f flagSet, names []string) (status int) {
	switch {
	case f.has('a'):
		sh.aliases.clear()
		return 0
	case len(names) == 0:
		return sh.usage()
	}
	for _, name := range names {
		if !sh.aliases.remove(name) {
			status = sh.fail("%s: not found", name)
		}
	}
	return status
}
