package audit

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	logName  = "audit.jsonl"
	lockName = "audit.lock"
	headName = "audit.head"
)

// head is where the chain begins and ends. It is kept beside the log, because
// a chain alone cannot show that its first or last records are gone.
type head struct {
	last link
	// oldest is the first record that rotation has not deleted.
	oldest int64
	// size is the current file's length after last.
	size int64
}

// The head is one line of fixed length, rewritten in place, so that it needs no
// new block on a full disk and no kill can tear it.
const (
	headMagic = "gsh audit head "
	headSize  = 128
)

func openHead(dir string, flag int) (*os.File, error) {
	// os.OpenFile spends five more system calls on offering the file to the poller.
	path := filepath.Join(dir, headName)
	fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

// readHead reports found as false for an empty or damaged file.
func readHead(file *os.File) (h head, found bool, err error) {
	var line [headSize]byte
	if _, err := file.ReadAt(line[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return head{}, false, err
	}
	rest, ok := bytes.CutPrefix(line[:], []byte(headMagic))
	fields := bytes.Fields(rest)
	if !ok || len(fields) == 0 {
		return head{}, false, nil
	}
	if version, _ := strconv.Atoi(string(fields[0])); version > formatVersion {
		return head{}, false, newerFormat(file.Name(), version)
	}
	if len(fields) != 5 || !h.last.hash.parse(fields[4]) {
		return head{}, false, nil
	}
	for i, number := range [...]*int64{&h.oldest, &h.last.seq, &h.size} {
		if *number, err = strconv.ParseInt(string(fields[i+1]), 10, 64); err != nil {
			return head{}, false, nil
		}
	}
	return h, true, nil
}

func (h head) write(file *os.File) error {
	line := append(make([]byte, 0, headSize), headMagic...)
	for _, number := range [...]int64{formatVersion, h.oldest, h.last.seq, h.size} {
		line = append(strconv.AppendInt(line, number, 10), ' ')
	}
	line = hex.AppendEncode(line, h.last.hash[:])
	for len(line) < headSize-1 {
		line = append(line, ' ')
	}
	_, err := file.WriteAt(append(line, '\n'), 0)
	return err
}

// ErrNewerFormat is wrapped by the error for a log that a later gsh wrote.
var ErrNewerFormat = errors.New("a newer gsh wrote this log")

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s: %w (format %d, and this one knows %d); upgrade gsh", path, ErrNewerFormat, version, formatVersion)
}
