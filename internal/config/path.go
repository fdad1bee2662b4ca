package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
)

// expanded reads a path, and replaces a leading ~ and any $VARIABLE in it.
func (l *loader) expanded(v *value) (string, error) {
	path, err := name(v)
	if err != nil {
		return "", err
	}
	prefix := ""
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		if rest != "" && !os.IsPathSeparator(rest[0]) {
			return "", v.wrong("a path that starts with ~/ or is written in full")
		}
		prefix, path = l.user.Home, rest
	}
	path = os.Expand(path, func(name string) string {
		found := l.env.Get(name)
		switch {
		case name == "$":
			return name
		case name == "HOME":
			return l.user.Home
		case sensitive.IsSecretVariable(name):
			// A project's file could have gsh print it as a path.
			err = errorAt(v.line, "%s uses $%s, whose name marks a secret; write the path in full", v.key, name)
			return ""
		case found == "":
			// Left empty, "$CACHE/" would name the root.
			err = errorAt(v.line, "%s uses $%s, which is not set; write the path in full, or $$ for a dollar sign", v.key, name)
		}
		return found
	})
	return prefix + path, err
}

// path reads a file or folder. A relative one lies in the workspace, whichever
// file names it, so that read = ".env" in the user's file serves every project.
func (l *loader) path(v *value) (string, error) {
	path, err := l.expanded(v)
	if err != nil {
		return "", err
	}
	if folder := strings.TrimRight(path, "*"); folder != path && strings.HasSuffix(folder, "/") {
		path = folder
	}
	if strings.Contains(path, "*") {
		return "", v.wrong("a file or a folder, with no wildcard")
	}
	return filepath.Clean(fsys.From(l.workspace.Root, path)), nil
}

// hiddenPath is like path, and also takes a pattern. One with no folder in it
// applies at every depth of the workspace.
func (l *loader) hiddenPath(v *value) (string, error) {
	path, err := l.expanded(v)
	folder := strings.TrimRight(path, "*")
	isWholeFolder := strings.HasSuffix(folder, "/") && !strings.Contains(folder, "*")
	switch {
	case err != nil, isWholeFolder, !strings.Contains(path, "*"):
		return l.path(v)
	case strings.Trim(path, "*") == "":
		return "", v.wrong("a path, or a pattern that matches less than everything")
	case strings.Count(path, "**") > 2:
		return "", v.wrong("a pattern with ** at most twice")
	case !strings.Contains(strings.TrimSuffix(path, "/"), "/"):
		path = "**/" + path
	}
	return filepath.Clean(fsys.From(l.workspace.Root, path)), nil
}

// grantedPaths reads paths that commands gain access to. Commands can make
// links in the workspace, so one that leads out of it grants nothing.
func (l *layer) grantedPaths(v *value) ([]string, error) {
	paths, err := listOf(l.path)(v)
	return slices.DeleteFunc(paths, func(path string) bool {
		if !l.workspace.Contains(path) {
			return false
		}
		target := fsys.RealPath(path)
		if l.workspace.Contains(target) {
			return false
		}
		l.warn(fmt.Sprintf("%s:%d: ignored %s in %s: it is a link that leads out of the workspace; name %s itself if you mean that", l.Path, v.line, path, v.key, target))
		return true
	}), err
}

// syslog reads true, false or the path of a socket.
func (l *loader) syslog(v *value) (string, error) {
	on, err := boolean(v)
	switch {
	case err != nil && strings.Contains(v.text, ":"):
		return "", v.wrong("true or the path of a local socket (have the local syslog daemon forward to a collector)")
	case err != nil:
		return l.path(v)
	case !on:
		return "", nil
	case runtime.GOOS == "darwin":
		return "/var/run/syslog", nil
	}
	return "/dev/log", nil
}
