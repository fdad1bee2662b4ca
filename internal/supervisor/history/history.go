// Package history stores what was typed at a workspace's prompt. Any number of
// shells can share one file.
//
// The file is a version line and then one Go-quoted command a line. A line
// of # and a number gives the next command's time, in Unix seconds.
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
	"time"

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

// Entry is a command, and when it was entered. A time that is not known is 0.
type Entry struct {
	Command string
	Time    int64
}

// Load returns the commands, oldest first. It skips a damaged line.
func (f File) Load() ([]Entry, error) {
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
	var entries []Entry
	var entered int64
	for line := range strings.Lines(rest) {
		line = strings.TrimSpace(line)
		if seconds, dates := strings.CutPrefix(line, "#"); dates {
			entered, _ = strconv.ParseInt(seconds, 10, 64)
		} else if command, err := strconv.Unquote(line); err == nil {
			entries, entered = append(entries, Entry{command, entered}), 0
		}
	}
	return entries[max(0, len(entries)-Limit):], nil
}

// Add stores a command, unless it repeats the last one or is too long.
func (f File) Add(command string) error {
	if len(command) > MaxCommand {
		return nil
	}
	return f.change(func(entries []Entry) []Entry {
		if len(entries) > 0 && entries[len(entries)-1].Command == command {
			return entries
		}
		return append(entries[max(0, len(entries)+1-Limit):], Entry{command, time.Now().Unix()})
	})
}

// Remove deletes every copy of a command.
func (f File) Remove(command string) error {
	return f.change(func(entries []Entry) []Entry {
		return slices.DeleteFunc(entries, func(kept Entry) bool { return kept.Command == command })
	})
}

// Clear deletes all the commands.
func (f File) Clear() error { return f.change(func([]Entry) []Entry { return nil }) }

func (f File) change(edit func([]Entry) []Entry) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	lock, err := fsys.TakeLock(string(f) + ".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	entries, err := f.Load()
	if err != nil {
		return err
	}
	content := []byte(header + strconv.Itoa(version) + "\n")
	for _, kept := range edit(entries) {
		if kept.Time != 0 {
			content = fmt.Appendf(content, "#%d\n", kept.Time)
		}
		content = append(strconv.AppendQuote(content, kept.Command), '\n')
	}
	return fsys.ReplaceQuickly(string(f), content)
}
