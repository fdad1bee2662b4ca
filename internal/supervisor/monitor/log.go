//go:build unix

package monitor

import (
	"maps"
	"slices"
	"time"

	"gsh/audit"
	"gsh/internal/kernel/gate"
	"gsh/policy"
)

// A call's log lists this many changes and blocks. It counts the rest.
const maxListed, maxBlocksListed = 250, 20

// fileLog gathers a call's records, to be written in one go.
type fileLog struct {
	records        []audit.Record
	listed, blocks int
	unlisted       int
	counts         map[string]int // changes that undo does not cover, by folder
}

func (l *fileLog) add(change gate.Change) {
	if l.listed++; l.listed > maxListed {
		l.unlisted++
		return
	}
	record := audit.Record{Time: time.Now(), Event: audit.File, Op: change.Op.String(), Path: change.Path}
	if change.From.Path != "" {
		record.Path, record.To = change.From.Path, change.Path
	}
	l.records = append(l.records, record)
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
	l.records, l.unlisted, l.counts = nil, 0, nil
	return records
}
