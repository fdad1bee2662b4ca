//go:build unix

package monitor

import (
	"maps"
	"slices"
	"time"

	"gsh/audit"
	"gsh/internal/kernel/gate"
	"gsh/internal/undo"
	"gsh/policy"
)

// A call's log lists this many changes and blocks. It counts the rest.
const maxListed, maxBlocksListed = 250, 20

// fileLog gathers a call's records, to be written in one go. It has one for each
// file, and none for a file that the call made only to rename or remove it.
type fileLog struct {
	records []audit.Record
	// listed holds the place of each path's record.
	listed map[string]int
	// born are the paths that the call made, and retracted those of them that have gone again.
	born, retracted undo.Seen
	blocks          int
	unlisted        int
	counts          map[string]int // changes that undo does not cover, by folder
}

// add is told of every change. first is set for the first to its Path.
func (l *fileLog) add(change gate.Change, first bool) {
	record := audit.Record{Event: audit.File, Op: change.Op.String(), Path: change.Path}
	switch from := change.From.Path; {
	case change.Op == gate.Rename && l.retract(from):
		if record.Op = gate.Write.String(); change.Kind == gate.Missing {
			record.Op = gate.Create.String()
		}
	case from != "":
		record.Path, record.To = from, change.Path
	case change.Op == gate.Remove && l.retract(change.Path):
		return
	}
	if at, isListed := l.listed[change.Path]; isListed && record.To == "" {
		if earlier := &l.records[at]; change.Op == gate.Remove {
			earlier.Op = record.Op
		} else if earlier.Op == gate.Remove.String() {
			earlier.Op = gate.Write.String()
		}
		return
	}
	// A path that was retracted may be made again.
	isAgain := change.Kind == gate.Missing && l.retracted.Has(change.Path)
	if !first && !isAgain && record.To == "" {
		return
	}
	if change.Kind == gate.Missing && record.To == "" {
		l.born.Add(change.Path)
		l.retracted.Remove(change.Path)
	}
	if len(l.listed) >= maxListed {
		l.unlisted++
		return
	}
	if l.listed == nil {
		l.listed = map[string]int{}
	}
	key := change.Path
	if record.To != "" {
		key = record.Path + "\x00" + record.To
	}
	record.Time, l.listed[key] = time.Now(), len(l.records)
	l.records = append(l.records, record)
}

// retract takes back the record of a path that the call made, and reports whether it is one.
func (l *fileLog) retract(path string) bool {
	if !l.born.Has(path) {
		return false
	}
	l.born.Remove(path)
	l.retracted.Add(path)
	at, isListed := l.listed[path]
	if !isListed {
		l.unlisted = max(l.unlisted-1, 0)
		return true
	}
	delete(l.listed, path)
	if l.records = slices.Delete(l.records, at, at+1); at < len(l.records) {
		for other, place := range l.listed {
			if place > at {
				l.listed[other]--
			}
		}
	}
	return true
}

func (l *fileLog) addBlocked(op gate.Op, why policy.Finding) {
	if l.blocks++; l.blocks <= maxBlocksListed {
		l.records = append(l.records, audit.Record{Time: time.Now(), Event: audit.Blocked, Op: op.String(), Path: why.Text, Rule: why.Rule, Reason: why.Reason})
	}
}

func (l *fileLog) count(folder string) {
	if folder == "" {
		return
	}
	if l.counts == nil {
		l.counts = map[string]int{}
	}
	l.counts[folder]++
}

func (l *fileLog) drain() []audit.Record {
	records := l.records
	if l.unlisted > 0 {
		records = append(records, audit.Record{Event: audit.File, Op: "more", Count: l.unlisted})
	}
	for _, folder := range slices.Sorted(maps.Keys(l.counts)) {
		records = append(records, audit.Record{Event: audit.File, Op: "other", Path: folder, Count: l.counts[folder]})
	}
	*l = fileLog{blocks: l.blocks}
	return records
}
