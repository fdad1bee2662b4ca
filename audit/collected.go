package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Collection checks the records that a collector has gathered from many logs.
// They may be mixed with other programs' lines, repeated, or out of order. The
// zero value is empty.
type Collection struct {
	logs     []*collectedLog
	byOrigin map[origin]*collectedLog
	problems []string
}

// origin tells one log's records from another's.
type origin struct{ machine, user, workspace string }

type collectedLog struct {
	origin
	records   []collectedRecord
	has       map[digest]bool
	shortened int
}

type collectedRecord struct {
	link
	// place is the file and the line.
	place string
}

// CollectedLog is what a Collection holds of one log.
type CollectedLog struct {
	Machine, User, Workspace string
	// Records counts them. First and Last are their lowest and highest numbers.
	Records     int
	First, Last int64
	// Hash is the last record's. Comparing it with the log's own shows that none is missing from the end.
	Hash string
	// Shortened counts the records that were cut to fit syslog. Only their place in the chain is checked.
	Shortened int
}

// maxCollectedLine is far above the longest record.
const maxCollectedLine = 16 << 20

// Add reads one of the collector's files. name stands for it in problems.
func (c *Collection) Add(name string, file io.Reader) error {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxCollectedLine)
	for number := 1; lines.Scan(); number++ {
		// The collector puts a header of its own choosing before each record.
		at := bytes.Index(lines.Bytes(), []byte(`{"v":`))
		if at < 0 {
			continue
		}
		line := append(bytes.Clone(bytes.TrimSpace(lines.Bytes()[at:])), '\n')
		isOurs := bytes.Contains(lines.Bytes()[:at], []byte("gsh[")) || bytes.Contains(line, []byte(prevKey))
		if !isOurs {
			continue
		}
		if err := c.add(fmt.Sprintf("%s:%d", name, number), line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s: a line is longer than %d MB, so this is not a collector's file", name, maxCollectedLine>>20)
	}
	return lines.Err()
}

func (c *Collection) add(place string, line []byte) error {
	entry, err := decode(place, line)
	if errors.Is(err, ErrNewerFormat) {
		return err
	}
	this, linked := parseLink(line)
	if err != nil || !linked {
		c.problems = append(c.problems, place+": not a record: the line was edited or cut")
		return nil //nolint:nilerr // it is a finding, and the reading goes on
	}
	log := c.logOf(origin{entry.Machine, entry.User, entry.Workspace})
	whole := sum(line[:len(line)-hashSize]) == this.hash
	shortened := !whole && bytes.Contains(line, []byte(" bytes left out ...]"))
	if !whole && !shortened {
		c.problems = append(c.problems, fmt.Sprintf("%s: record %d was edited", place, this.seq))
	}
	if !log.has[this.hash] {
		log.has[this.hash], log.records = true, append(log.records, collectedRecord{this, place})
		if shortened {
			log.shortened++
		}
	}
	return nil
}

func (c *Collection) logOf(from origin) *collectedLog {
	if c.byOrigin == nil {
		c.byOrigin = map[origin]*collectedLog{}
	}
	if c.byOrigin[from] == nil {
		c.byOrigin[from] = &collectedLog{origin: from, has: map[digest]bool{}}
		c.logs = append(c.logs, c.byOrigin[from])
	}
	return c.byOrigin[from]
}

// Verify returns each log that was found, and the signs of tampering or loss,
// each led by its file and line. Records missing before a log's first, or after
// its last, are no problem: a collector's files begin and end somewhere.
func (c *Collection) Verify() (logs []CollectedLog, problems []string) {
	problems = slices.Clone(c.problems)
	for _, log := range c.logs {
		slices.SortStableFunc(log.records, func(a, b collectedRecord) int { return cmp.Compare(a.seq, b.seq) })
		first, last := log.records[0], log.records[len(log.records)-1]
		logs = append(logs, CollectedLog{
			Machine: log.machine, User: log.user, Workspace: log.workspace, Records: len(log.records),
			First: first.seq, Last: last.seq, Hash: hex.EncodeToString(last.hash[:]), Shortened: log.shortened,
		})
		problems = append(problems, log.breaks(c.holds)...)
	}
	return logs, problems
}

// holds looks in every log, since one goes on when its machine is renamed, or gsh begins to name it.
func (c *Collection) holds(hash digest) bool {
	return slices.ContainsFunc(c.logs, func(log *collectedLog) bool { return log.has[hash] })
}

// breaks follows hashes and not numbers, which begin again when a log is
// deleted, as on a fresh CI machine with the same name.
func (log *collectedLog) breaks(collected func(digest) bool) (problems []string) {
	followed, below := map[digest]bool{}, int64(0)
	for i, record := range log.records {
		if i > 0 && log.records[i-1].seq < record.seq {
			below = log.records[i-1].seq
		}
		switch {
		case record.seq == 1 || i == 0:
		case followed[record.prev]:
			problems = append(problems, fmt.Sprintf("%s: there are two records %d: one of them was replaced", record.place, record.seq))
		case log.has[record.prev] || collected(record.prev):
		case below > 0 && below < record.seq-1:
			problems = append(problems, record.place+": "+missing(below+1, record.seq-1)+" before this line")
		default:
			problems = append(problems, fmt.Sprintf("%s: the record before record %d is missing, or was replaced", record.place, record.seq))
		}
		followed[record.prev] = true
	}
	return problems
}
