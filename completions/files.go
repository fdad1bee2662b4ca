package completions

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func anyFile(fs.FileMode) bool          { return true }
func directories(mode fs.FileMode) bool { return mode.IsDir() }
func runnable(mode fs.FileMode) bool    { return mode.IsDir() || program(mode) }
func program(mode fs.FileMode) bool     { return mode.IsRegular() && mode&0o111 != 0 }

// files completes the last element of a path.
func files(path string, shell Shell, wanted func(fs.FileMode) bool) (typed string, names []string) {
	dir, typed := filepath.Split(path)
	if typed == ".." {
		names = append(names, "../")
	}
	return typed, append(names, entries(dir, typed, shell, wanted)...)
}

// commands completes a command's name. It falls back on directories, which
// may lead to a program.
func commands(prefix string, shell Shell) (typed string, names []string) {
	if prefix == "" {
		return "", nil
	}
	keywords := strings.Fields("case do done elif else esac fi for function if select then time until while")
	names = named(slices.Concat(keywords, shell.Builtins(), shell.Functions(), shell.Aliases()), prefix)
	path, _ := shell.Lookup("PATH")
	for _, dir := range filepath.SplitList(path) {
		names = append(names, entries(dir, prefix, shell, program)...)
	}
	if len(names) == 0 {
		return files(prefix, shell, directories)
	}
	return prefix, names
}

func entries(dir, prefix string, shell Shell, wanted func(fs.FileMode) bool) []string {
	// filepath.Join would take link/.. for the directory that holds the link.
	if !filepath.IsAbs(dir) {
		dir = shell.Dir() + "/" + dir
	}
	listing, _ := os.ReadDir(dir) // an unreadable directory offers nothing
	var names []string
	for _, entry := range listing {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		// The listing has no permissions, and does not follow links.
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 || !wanted(mode) {
			if info, err := os.Stat(dir + "/" + name); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsDir() {
			name += "/"
		}
		if wanted(mode) {
			names = append(names, name)
		}
	}
	return names
}
