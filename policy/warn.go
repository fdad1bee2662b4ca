package policy

import (
	"path"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/packs"
)

// Change is a file that is about to change.
type Change struct {
	// Path is absolute and holds no links.
	Path string
	// Created is set for a new file, and Lost when the old content goes.
	Created, Lost bool
	// Writer returns the name of the program that does it. It may be nil.
	Writer func() string
	// Ancestors returns the arguments of that program, after those of its ancestors. It may be nil.
	Ancestors func() [][]string
}

// Change returns the warnings that a change draws. Call it before the file
// changes, and before the session records that it did.
func (p *Policy) Change(change Change) []Warning {
	place := &p.place
	name := place.Show(change.Path)
	critical, loses := p.isCritical(name, change.Created), p.settings.WarnUncommitted && change.Lost && !change.Created
	if !critical && !loses || place.Zone(change.Path) != facts.Workspace || strings.HasPrefix(name, ".git/") {
		return nil
	}
	// git moves whole trees between commits, and has rules of its own.
	if change.Writer != nil && argv.Program(change.Writer()) == "git" {
		return nil
	}
	// These are in the order of their cost, since every changed file pays.
	loses = loses && git.IsEdited(change.Path) && (place.Changed == nil || !place.Changed(change.Path))
	if !critical && !loses || packs.IsBuildOutput(name) {
		return nil
	}
	// A package manager is run in order to change its manifest and its lock file.
	if change.Ancestors != nil && packs.ManagesPackages(change.Ancestors(), path.Base(name)) {
		return nil
	}
	var warnings []Warning
	if critical && (place.Created == nil || !place.Created(change.Path)) {
		warnings = append(warnings, Warning{"critical" + keySeparator + change.Path, name + " is a critical file: check that the change is intended"})
	}
	if loses {
		warnings = append(warnings, Warning{"uncommitted" + keySeparator + change.Path, name + " had uncommitted changes that this session did not make"})
	}
	return warnings
}

// isCritical matches a pattern with a slash against the whole name, and any
// other against its last part. New files count only for the first kind, since
// archives and generators make many.
func (p *Policy) isCritical(name string, created bool) bool {
	base := path.Base(name)
	return slices.ContainsFunc(p.settings.Critical, func(pattern string) bool {
		if strings.IndexByte(pattern, '/') >= 0 {
			return argv.Wildcard(pattern, name) || fsys.WithinAny(name, []string{strings.TrimSuffix(pattern, "/")})
		}
		return !created && mayMatch(pattern, base) && argv.Glob(pattern, base)
	})
}

// mayMatch rules most names out by a pattern's first or last character, since compiling it is dear.
func mayMatch(pattern, name string) bool {
	isPlain := func(c byte) bool { return c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }
	if pattern == "" || name == "" {
		return false
	}
	first, last := pattern[0], pattern[len(pattern)-1]
	return (!isPlain(first) || first == name[0]) && (!isPlain(last) || last == name[len(name)-1])
}

// maxWarned bounds the work for a command with very many operands.
const maxWarned = 200

func (j *judge) warnAbout(c *facts.Command, accesses []files.Access) {
	for _, access := range accesses[:min(len(accesses), maxWarned)] {
		if access.Op < files.Edit || access.Op == files.Fill || c.Host != facts.Local {
			continue
		}
		file := packs.RealPath(c, access)
		if exists := fsys.Exists(file); argv.Known(file) && (exists || access.Op < files.Move) && !fsys.IsDir(file) {
			change := Change{Path: file, Created: !exists, Lost: access.Op != files.Edit && access.Op != files.Move}
			j.result.Warnings = append(j.result.Warnings, j.Change(change)...)
		}
	}
}
