package sshagent

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

func isKey(content []byte) bool { return bytes.Contains(content, []byte("PRIVATE KEY-----")) }

// KeyFiles returns the private keys in ~/.ssh, and those that its configuration
// names. Those with ssh's own names come first.
func KeyFiles(home string) []string {
	dir := filepath.Join(home, ".ssh")
	entries, _ := os.ReadDir(dir)
	var usual, others []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), "id_") {
			usual = append(usual, path)
		} else {
			others = append(others, path)
		}
	}
	for _, config := range ConfigFiles(filepath.Join(dir, "config"), home) {
		for _, name := range valuesOf("IdentityFile", config.Content) {
			if path := fsys.ExpandHome(name, home); filepath.IsAbs(path) && filepath.Dir(path) != dir {
				others = append(others, path)
			}
		}
	}
	const largest = 32 << 10
	return slices.DeleteFunc(append(usual, others...), func(path string) bool {
		content, _ := fsys.Read(path, largest)
		return !isKey(content)
	})
}

// ConfigFile is one of ssh's configuration files.
type ConfigFile struct{ Path, Content string }

// ConfigFiles returns the one at path, and all that it includes.
func ConfigFiles(path, home string) (files []ConfigFile) {
	const most = 32
	dir := filepath.Dir(path)
	for waiting := []string{path}; len(waiting) > 0 && len(files) < most; waiting = waiting[1:] {
		content, err := fsys.Read(waiting[0], fsys.SmallFile)
		if err != nil || isKey(content) || slices.ContainsFunc(files, func(f ConfigFile) bool { return f.Path == waiting[0] }) {
			continue
		}
		files = append(files, ConfigFile{waiting[0], string(content)})
		for _, pattern := range valuesOf("Include", string(content)) {
			matches, _ := filepath.Glob(fsys.From(dir, fsys.ExpandHome(pattern, home))) // a bad pattern matches nothing
			waiting = append(waiting, matches...)
		}
	}
	return files
}

func valuesOf(keyword, config string) (values []string) {
	for line := range strings.Lines(config) {
		words := strings.Fields(strings.ReplaceAll(strings.Replace(line, "=", " ", 1), `"`, ""))
		if len(words) > 1 && strings.EqualFold(words[0], keyword) {
			values = append(values, words[1:]...)
		}
	}
	return values
}
