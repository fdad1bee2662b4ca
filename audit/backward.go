package audit

import (
	"bytes"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"gsh/internal/sys/fsys"
)

// Backward yields the records of the log in dir, newest first, and reads no more
// of it than is asked for. It leaves out, without decoding them, those in which
// no field holds text. Errors are as for [Reader.Entries].
func Backward(dir, text string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		log, err := takeSnapshot(dir)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer log.files.close()
		quoted := appendString(nil, text)
		for _, file := range slices.Backward(log.files) {
			for line, err := range file.linesBackward() {
				isTorn := err == nil && file.current && line[len(line)-1] != '\n'
				if isTorn || err == nil && !bytes.Contains(line, quoted[1:len(quoted)-1]) {
					continue
				}
				var entry Entry
				if err == nil {
					entry, err = decode(file.Name(), line)
				}
				if found, ok := parseLink(line); ok {
					entry.Seq = found.seq
				}
				if !yield(entry, err) || err != nil && !errors.Is(err, ErrDamaged) {
					return
				}
			}
		}
	}
}

// linesBackward is lines, from the last to the first.
func (s segment) linesBackward() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var rest []byte
		for start := s.size; start > 0; {
			// Growing with a long line keeps the copying linear.
			length := min(start, max(64<<10, int64(len(rest))))
			start -= length
			chunk := make([]byte, length, length+int64(len(rest)))
			if _, err := s.ReadAt(chunk, start); err != nil {
				yield(nil, err)
				return
			}
			for rest = append(chunk, rest...); len(rest) > 0; {
				begin := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
				if begin == 0 && start > 0 {
					break
				}
				if !yield(slices.Clip(rest[begin:]), nil) {
					return
				}
				rest = rest[:begin]
			}
		}
	}
}

// LastWritten returns when the log in dir last changed, or zero if there is none.
func LastWritten(dir string) time.Time { return fsys.Modified(filepath.Join(dir, logName)) }
