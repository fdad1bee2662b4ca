package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// Entry is a record as the log holds it.
type Entry struct {
	Record
	// Seq numbers the log's records from 1, across rotations.
	Seq int64
	// Line is its JSON, with the newline.
	Line []byte
}

// ErrDamaged is wrapped by the error for a line that is not a record.
var ErrDamaged = errors.New("a line is not a record")

// Reader reads a log, and goes on from where it stopped, across rotations.
type Reader struct {
	dir string
	// last is the latest record read, and offset is where it ended in its file.
	last   link
	offset int64
	// seen is the current file as it was when everything had been read.
	seen fs.FileInfo
}

// NewReader returns a reader at the start of the log in dir, which need not exist yet.
func NewReader(dir string) *Reader { return &Reader{dir: dir} }

// Skip moves past every record that the log holds now.
func (r *Reader) Skip() error {
	r.seen, _ = os.Stat(filepath.Join(r.dir, logName))
	log, err := takeSnapshot(r.dir)
	defer log.files.close()
	r.last, r.offset = log.head.last, log.head.size
	return err
}

// Entries yields the records that have not been read yet, oldest first. When
// there are none it costs one system call, so it can be polled. It goes on
// after an error that wraps ErrDamaged, and ends after any other.
func (r *Reader) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		now, _ := os.Stat(filepath.Join(r.dir, logName))
		if now != nil && r.seen != nil && now.Size() == r.seen.Size() && now.ModTime().Equal(r.seen.ModTime()) && os.SameFile(now, r.seen) {
			return
		}
		log, err := takeSnapshot(r.dir)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer log.files.close()
		files, offset := r.resume(log.files)
		for _, file := range files {
			if !r.read(file, offset, yield) {
				return
			}
			offset = 0
		}
		r.seen = now
	}
}

// resume finds the last record read. If it has been rotated away, or the log
// was deleted and begun again, every file is new.
func (r *Reader) resume(files segments) (segments, int64) {
	for i, file := range files {
		if r.last.seq > 0 && linkBefore(file, r.offset).hash == r.last.hash {
			return files[i:], r.offset
		}
	}
	return files, 0
}

func (r *Reader) read(file segment, offset int64, yield func(Entry, error) bool) bool {
	for line, err := range file.lines(offset) {
		if err == nil && file.current && line[len(line)-1] != '\n' {
			break // torn by a kill; the next append drops it
		}
		offset += int64(len(line))
		var entry Entry
		if err == nil {
			entry, err = decode(file.Name(), line)
		}
		if found, ok := parseLink(line); ok {
			entry.Seq, r.last, r.offset = found.seq, found, offset
		}
		if !yield(entry, err) || err != nil && !errors.Is(err, ErrDamaged) {
			return false
		}
	}
	return true
}

func decode(path string, line []byte) (Entry, error) {
	if err := checkVersion(path, line); err != nil {
		return Entry{}, err
	}
	var stored struct {
		Record
		Milliseconds float64 `json:"duration_ms"`
	}
	if err := json.Unmarshal(line, &stored); err != nil || stored.Time.IsZero() {
		return Entry{}, fmt.Errorf("%s: %w", path, ErrDamaged)
	}
	stored.Duration = time.Duration(math.Round(stored.Milliseconds*1000)) * time.Microsecond
	return Entry{Record: stored.Record, Line: line}, nil
}

func checkVersion(path string, line []byte) error {
	rest, ok := bytes.CutPrefix(line, []byte(`{"v":`))
	number, _, _ := bytes.Cut(rest, []byte(","))
	if version, err := strconv.Atoi(string(number)); ok && err == nil && version > formatVersion {
		return newerFormat(path, version)
	}
	return nil
}
