package audit

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

// segment is one open file of a log, as long as it was when it was opened.
type segment struct {
	*os.File
	size    int64
	last    link
	current bool
}

// segments are a log's files, oldest first.
type segments []segment

// openSegments needs the lock, or a rotation could slip between two files.
func openSegments(dir string) (segments, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var backups, current segments
	for _, entry := range entries {
		name := entry.Name()
		if name != logName && !isBackup(name) {
			continue
		}
		file, err := os.Open(filepath.Join(dir, name))
		var info fs.FileInfo
		if err == nil {
			info, err = file.Stat()
		}
		if err != nil {
			append(backups, current...).close()
			return nil, err
		}
		opened := segment{File: file, size: info.Size(), last: linkBefore(file, info.Size()), current: name == logName}
		if opened.current {
			current = segments{opened}
		} else {
			backups = append(backups, opened)
		}
	}
	// The names hold times, but the clock can be set back.
	if !slices.ContainsFunc(backups, func(s segment) bool { return s.last.seq == 0 }) {
		slices.SortStableFunc(backups, func(a, b segment) int { return cmp.Compare(a.last.seq, b.last.seq) })
	}
	return append(backups, current...), nil
}

// isBackup recognises lumberjack's names, so that a user's copy is never pruned.
func isBackup(name string) bool {
	return len(name) == len("audit-2006-01-02T15-04-05.000.jsonl") && strings.HasPrefix(name, "audit-2") && strings.HasSuffix(name, ".jsonl")
}

func (files segments) close() {
	for _, file := range files {
		file.Close()
	}
}

func (files segments) firstSeq() int64 {
	for _, file := range files {
		for line, err := range file.lines(0) {
			if found, ok := parseLink(line); ok && err == nil {
				return found.seq
			}
		}
	}
	return 1
}

// lines yields the lines from offset on, newlines included. The last may lack one.
func (s segment) lines(offset int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(io.NewSectionReader(s, offset, s.size-offset), 64<<10)
		for {
			line, err := reader.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				if len(line) == 0 {
					return
				}
				err = nil
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// snapshot is a log at one moment. Reading it holds up no writer.
type snapshot struct {
	files   segments
	head    head
	hasHead bool
}

func takeSnapshot(dir string) (s snapshot, err error) {
	// A copy on a read-only disk cannot be locked, and needs no lock.
	if lock, err := fsys.TakeLock(filepath.Join(dir, lockName)); err == nil {
		defer lock.Release()
	}
	headFile, err := openHead(dir, os.O_RDONLY)
	if err == nil {
		s.head, s.hasHead, err = readHead(headFile)
		headFile.Close()
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		s.files, err = openSegments(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, err
}
