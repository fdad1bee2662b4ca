package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

func (l *loader) dropInDir() string { return filepath.Join(filepath.Dir(l.systemFile), "config.d") }

// dropIns lists the administrator's further files, in the order of their names.
func (l *loader) dropIns() (paths []string, err error) {
	entries, err := os.ReadDir(l.dropInDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{Source: l.dropInDir(), Message: "cannot list the administrator's files: " + fsys.Cause(err).Error() + "; make it a readable folder"}
	}
	for _, entry := range entries {
		// Editors keep their locks and drafts under names that start with a dot.
		if name := entry.Name(); strings.HasSuffix(name, ".toml") && name[0] != '.' {
			paths = append(paths, filepath.Join(l.dropInDir(), name))
		}
	}
	return paths, nil
}

// inclusion is a file that another names in include.
type inclusion struct {
	path, by string
	line     int
}

func (l *loader) isApplied(path string) bool {
	return slices.ContainsFunc(l.config.Layers, func(applied Layer) bool { return fsys.SameFile(applied.Path, path) })
}

// include applies other files, with the rights of the one that names them.
func (l *layer) include(v *value) error {
	paths, err := listOf(l.includedPath)(v)
	if err == nil && l.Owner == UntrustedProject {
		l.Ignored = append(l.Ignored, Ignored{Line: v.line, Key: v.key})
		return nil
	}
	for _, path := range paths {
		if slices.Contains(l.reading, fsys.RealPath(path)) {
			return errorAt(v.line, "cannot include %s: the includes form a circle; take one of them out", path)
		}
		if l.isApplied(path) {
			continue
		}
		included := inclusion{path, l.Path, v.line}
		if err := l.checkUnwritable(included); err != nil {
			return err
		}
		l.included = append(l.included, included)
		if found, err := l.loadFile(path, l.Owner); err != nil {
			return err
		} else if !found {
			return errorAt(v.line, "cannot include %s: it does not exist; create it, or take it out of include", path)
		}
	}
	return err
}

// includedPath reads a path that, if relative, starts at the folder of the file that names it.
func (l *layer) includedPath(v *value) (string, error) {
	path, err := l.expanded(v)
	return filepath.Clean(fsys.From(filepath.Dir(l.Path), path)), err
}

// checkIncluded looks again once every layer has said what commands may write.
func (l *loader) checkIncluded() error {
	for _, included := range l.included {
		if err := l.checkUnwritable(included); err != nil {
			return err
		}
	}
	return nil
}

// checkUnwritable refuses a file through which commands could set their own rules.
// That includes one behind a link which they could replace.
func (l *loader) checkUnwritable(included inclusion) error {
	writable := slices.Concat(l.workspace.Roots(), l.user.Temp, l.config.Sandbox.AllowedMounts)
	for _, rule := range l.config.Policy.Rules {
		writable = append(writable, rule.Grant.Write...)
	}
	protected := []string{l.user.ConfigDir, fsys.RealPath(filepath.Dir(l.systemFile))}
	for _, step := range fsys.Steps(included.path) {
		at := slices.IndexFunc(writable, func(dir string) bool { return fsys.Within(step, fsys.RealPath(dir)) })
		if at >= 0 && !fsys.WithinAny(step, protected) {
			return &Error{Source: included.by, Line: included.line, Message: "cannot include " + included.path + ": commands can write to " + writable[at] +
				", and so could change it; keep it where they cannot, such as in " + l.user.ConfigDir}
		}
	}
	return nil
}
