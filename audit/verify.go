package audit

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
)

// Report is what Verify found.
type Report struct {
	Records, Files int
	// Hash is the last record's. Kept somewhere else, it vouches for all before it.
	Hash string
	// Problems are the signs of tampering or loss, each led by its file and line.
	Problems []string
	// Torn is set when the log ends in a record whose writer was killed. Nothing
	// is wrong: that append never succeeded, and the next one drops it.
	Torn bool
}

// Verify checks every hash of the log in dir, and that no record is missing
// from its start, middle or end. The error is for a log that cannot be read.
func Verify(dir string) (Report, error) {
	log, err := takeSnapshot(dir)
	if err != nil {
		return Report{}, err
	}
	defer log.files.close()
	v := verifier{snapshot: log, report: Report{Files: len(log.files)}}
	for _, file := range log.files {
		number := 0
		for line, err := range file.lines(0) {
			if err == nil {
				err = checkVersion(file.Name(), line)
			}
			if err != nil {
				return Report{}, err
			}
			number++
			if file.current && line[len(line)-1] != '\n' {
				line = append(line, '\n')
				if _, whole := parseLink(line); !whole {
					v.report.Torn = true
					break
				}
			}
			if problem := v.check(line); problem != "" {
				v.problem("%s:%d: %s", file.Name(), number, problem)
			}
		}
	}
	switch {
	case !log.hasHead && v.report.Records > 0:
		v.problem("%s: missing or damaged, so records cut from either end cannot be detected", filepath.Join(dir, headName))
	case v.last.seq+v.unreadable < log.head.last.seq:
		v.problem("%s: %s from the end", filepath.Join(dir, logName), missing(max(v.last.seq+v.unreadable+1, log.head.oldest), log.head.last.seq))
	}
	if v.report.Records > 0 {
		v.report.Hash = hex.EncodeToString(v.last.hash[:])
	}
	return v.report, nil
}

type verifier struct {
	snapshot
	report Report
	last   link
	// unreadable counts the lines since last that are not records. Each has
	// been reported, and explains one missing number.
	unreadable int64
}

func (v *verifier) problem(format string, args ...any) {
	v.report.Problems = append(v.report.Problems, fmt.Sprintf(format, args...))
}

func (v *verifier) check(line []byte) (problem string) {
	this, ok := parseLink(line)
	if !ok {
		v.unreadable++
		return "not a record: the line was edited or added"
	}
	last, unreadable := v.last, v.unreadable
	v.report.Records++
	v.last, v.unreadable = this, 0
	next := max(last.seq+1, v.head.oldest) + unreadable
	switch {
	case sum(line[:len(line)-hashSize]) != this.hash:
		return fmt.Sprintf("record %d was edited", this.seq)
	case this.seq <= last.seq:
		v.last = last
		return fmt.Sprintf("record %d is repeated or out of order", this.seq)
	case this.seq > next && (last.seq > 0 || v.hasHead):
		return missing(next, this.seq-1) + " before this line"
	case this.seq == last.seq+1 && this.prev != last.hash:
		return fmt.Sprintf("record %d does not follow from the one before it: one of them was replaced", this.seq)
	case this.seq == v.head.last.seq && this.hash != v.head.last.hash:
		return fmt.Sprintf("record %d is not the one that was written: it was replaced", this.seq)
	}
	return ""
}

func missing(first, last int64) string {
	if first >= last {
		return fmt.Sprintf("record %d is missing", last)
	}
	return fmt.Sprintf("records %d to %d are missing", first, last)
}
