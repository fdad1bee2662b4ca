// Package environ reads and edits environments in the NAME=value form.
package environ

import (
	"path/filepath"
	"slices"
	"strings"
)

// List is an environment, as os.Environ returns it.
type List []string

// Lookup returns the last value given for name, which is the one a shell keeps.
func (l List) Lookup(name string) (value string, ok bool) {
	for _, entry := range slices.Backward(l) {
		if len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

// Get returns the value of name, or "" when it is unset.
func (l List) Get(name string) string {
	value, _ := l.Lookup(name)
	return value
}

// With returns a copy in which name has the given value.
func (l List) With(name, value string) List {
	return append(l.Without(func(n string) bool { return n == name }), name+"="+value)
}

// Without returns a copy that lacks the variables whose names drop selects.
func (l List) Without(drop func(name string) bool) List {
	kept := make(List, 0, len(l)+1)
	for _, entry := range l {
		if name, _, _ := strings.Cut(entry, "="); !drop(name) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// PathOr returns the path in a variable. Like an unset one, a relative one gives the fallback.
func (l List) PathOr(name, fallback string) string {
	if path := l.Get(name); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return fallback
}
