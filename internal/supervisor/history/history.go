// Package history stores what was typed at a workspace's prompt. Any number of
// shells can share one file.
//
// The file is a version line and then one Go-quoted command a line.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/sys/fsys"
)

const (
	// Limit is how many commands are kept.
	Limit = 1000
	// MaxCommand is the size in bytes of the longest command that is kept.
	MaxCommand = 16 << 10

	header  = "gsh history "
	version = 1
)

// File is the path of a history file, which need not exist.
type File string

// In returns the history kept in a workspace's state folder.
func In(dir string) File { return File(filepath.Join(dir, "history")) }

// Load returns the commands, oldest first. It skips a damaged line.
func (f File) Load() ([]string, error) {
	content, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	first, rest, _ := strings.Cut(string(content), "\n")
	number, ok := strings.CutPrefix(first, header)
	found, err := strconv.Atoi(number)
	if !ok || err != nil {
		return nil, fmt.Errorf("%s is not a gsh history file; move it away", f)
	}
	if found > version {
		return nil, fmt.Errorf("%s has format %d, and this gsh reads format %d; upgrade gsh", f, found, version)
	}
	var commands []string
	for line := range strings.Lines(rest) {
		if command, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			commands = append(commands, command)
		}
	}
	return commands[max(0, len(commands)-Limit):], nil
}

// Add stores a command, unless it repeats the last one or is too long.
func (f File) Add(command string) error {
	if len(command) > MaxCommand {
		return nil
	}
	return f.change(func(commands []string) []string {
		if len(commands) > 0 && commands[len(commands)-1] == command {
			return commands
		}
		return append(commands[max(0, len(commands)+1-Limit):], command)
	})
}

// Remove deletes every copy of a command.
func (f File) Remove(command string) error {
	return f.change(func(commands []string) []string {
		return slices.DeleteFunc(commands, func(kept string) bool { return kept == command })
	})
}

// Clear deletes all the commands.
func (f File) Clear() error { return f.change(func([]string) []string { return nil }) }

func (f File) change(edit func(commands []string) []string) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	lock, err := fsys.TakeLock(string(f) + ".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	commands, err := f.Load()
	if err != nil {
		return err
	}
	content := []byte(header + strconv.Itoa(version) + "\n")
	for _, kept := range edit(commands) {
		content = append(strconv.AppendQuote(content, kept), '\n')
	}
	return fsys.ReplaceQuickly(string(f), content)
}
