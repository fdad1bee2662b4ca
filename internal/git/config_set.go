package git

import (
	"path/filepath"
	"slices"
)

// Setting is a key's value, as git config sets it.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Add is set when the key keeps its other values.
	Add bool `json:"add,omitempty"`
}

// Added returns the settings that proposed has and current lacks. It returns
// none when setting those would not turn the one into the other.
func Added(current, proposed Config) (added []Setting) {
	before, _ := parseConfig(string(current))
	after, _ := parseConfig(string(proposed))
	for _, e := range after {
		if !slices.Contains(before, e) {
			hasOthers := slices.ContainsFunc(after, func(other setting) bool { return other != e && other.key() == e.key() })
			added = append(added, Setting{e.key(), e.value, hasOthers})
		}
	}
	for _, e := range before {
		if !slices.Contains(after, e) && !slices.ContainsFunc(added, func(s Setting) bool { return s.Key == e.key() && !s.Add }) {
			return nil
		}
	}
	return added
}

// Set puts settings in a config file, unless it has them.
func Set(file string, settings []Setting) error {
	dir := filepath.Dir(file)
	for _, s := range settings {
		how := "--replace-all"
		if s.Add {
			if present, _ := parseConfig(string(ReadConfig(file))); slices.Contains(present, newSetting(s.Key, s.Value)) {
				continue
			}
			how = "--add"
		}
		if _, err := (Repo{Root: dir, GitDir: dir}).git("config", "--file", file, how, "--", s.Key, s.Value); err != nil {
			return err
		}
	}
	return nil
}
