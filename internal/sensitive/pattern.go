package sensitive

import (
	"path/filepath"
	"strings"

	"gsh/internal/parse/pattern"
)

// Pattern is an absolute path in which * stands for any part of a name, and a
// name that is ** for any number of folders. Nothing else is special.
type Pattern string

// IsLiteral reports whether the pattern has no wildcard.
func (p Pattern) IsLiteral() bool { return !strings.Contains(string(p), "*") }

// Base returns the folder before the first wildcard.
func (p Pattern) Base() string {
	fixed, _, _ := strings.Cut(string(p), "*")
	return filepath.Dir(fixed + "x")
}

// Covers reports whether path, or a folder above it, matches.
func (p Pattern) Covers(path string) bool { return matchNames(string(p), path, false) }

// MayCoverBelow reports whether something in a folder could match.
func (p Pattern) MayCoverBelow(folder string) bool { return matchNames(string(p), folder, true) }

func matchNames(text, path string, mayEndEarly bool) bool {
	const separator = string(filepath.Separator)
	for text != "" {
		if path == "" {
			return mayEndEarly
		}
		wanted, laterWanted, _ := strings.Cut(text, separator)
		name, laterNames, _ := strings.Cut(path, separator)
		switch {
		case wanted == "**" && matchNames(laterWanted, path, mayEndEarly):
			return true
		case wanted == "**":
			path = laterNames
		case pattern.Fits(wanted, "*", name):
			text, path = laterWanted, laterNames
		default:
			return false
		}
	}
	return true
}
