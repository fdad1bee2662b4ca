package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// recoverHead finds the end of a log that does not match its head: a writer
// was killed, or someone changed the files. It never hides the latter. When
// records are gone the chain goes on from the head, and the gap stays in it.
func recoverHead(dir string, h head, found bool) (head, []Record, error) {
	var repairs []Record
	note := func(reason string) {
		repairs = append(repairs, Record{Time: time.Now(), Event: Repair, Reason: reason})
	}
	dropped, err := mendLastLine(filepath.Join(dir, logName))
	if err != nil {
		return head{}, nil, err
	}
	if dropped > 0 {
		note(fmt.Sprintf("dropped %d bytes of a record that was never finished", dropped))
	}
	files, err := openSegments(dir)
	if err != nil {
		return head{}, nil, err
	}
	defer files.close()
	h.size = 0
	for _, file := range files {
		if file.last.seq > h.last.seq {
			h.last = file.last
		}
		if file.current {
			h.size = file.size
		}
	}
	if !found {
		h.oldest = h.last.seq + 1
		if h.last.seq > 0 {
			h.oldest = files.firstSeq()
			note(headName + " was missing or damaged; records cut from either end of the log until now cannot be detected")
		}
	}
	return h, repairs, nil
}

// mendLastLine makes the file end in a newline. It drops a torn record, which
// no append reported as written, and keeps one that lacks only the newline.
func mendLastLine(path string) (dropped int64, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if os.IsNotExist(err) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	size := info.Size()
	for last, err := range (segment{File: file, size: size}).linesBackward() {
		if err != nil || last[len(last)-1] == '\n' {
			return 0, err
		}
		if _, whole := parseLink(append(last, '\n')); !whole {
			return int64(len(last)), file.Truncate(size - int64(len(last)))
		}
		_, err = file.WriteAt([]byte("\n"), size)
		return 0, err
	}
	return 0, nil
}
