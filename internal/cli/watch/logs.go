package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gsh/audit"
	"gsh/internal/workspace"
)

// logs follows the log of every workspace, including those that appear later.
type logs struct {
	parent  string
	readers map[string]*audit.Reader
}

// followLogs starts after the records that exist now.
func followLogs(user workspace.User) *logs {
	l := &logs{parent: filepath.Dir(user.StateOf(workspace.Workspace{})), readers: map[string]*audit.Reader{}}
	l.discover()
	for _, reader := range l.readers {
		_ = reader.Skip() // the error comes again with the log's next record
	}
	return l
}

func (l *logs) discover() {
	folders, _ := os.ReadDir(l.parent)
	for _, folder := range folders {
		if folder.IsDir() && l.readers[folder.Name()] == nil {
			l.readers[folder.Name()] = audit.NewReader(filepath.Join(l.parent, folder.Name()))
		}
	}
}

// poll returns the new records in order of time, and what could not be read.
func (l *logs) poll() (records []audit.Record, err error) {
	l.discover()
	for _, reader := range l.readers {
		for entry, readErr := range reader.Entries() {
			if err = errors.Join(err, readErr); readErr == nil {
				records = append(records, entry.Record)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b audit.Record) int { return a.Time.Compare(b.Time) })
	return records, err
}
