// Package logview turns the audit log's records into lines for people.
package logview

import (
	"cmp"
	"slices"
	"time"

	"gsh/audit"
)

// Item is one line: a whole call, or an event that is not part of a call's summary.
type Item struct {
	audit.Record
	// Files counts the user's files that a call changed.
	Files int
	// Detail marks what only a verbose view shows.
	Detail bool
	// Blocks are what the sandbox kept from a call.
	Blocks []*Item

	arrived time.Time
	taken   bool
	// refusals are a call's mid-call refusals. The one that ended it needs no line of its own.
	refusals []*Item
}

// Feed joins each call's records into one item.
type Feed struct {
	// MidWay is set when the records start in the middle of a log. A call that began before them gets no item.
	MidWay bool

	queue []*Item
	open  map[string]*Item
	// approvers holds who approved the calls that are about to start.
	approvers map[string]string
	// tool is the latest use of an agent's own tool.
	tool string
}

// Add takes the log's next record.
func (f *Feed) Add(record audit.Record) {
	if f.open == nil {
		f.open, f.approvers = map[string]*Item{}, map[string]string{}
	}
	item, call := &Item{Record: record, arrived: time.Now()}, f.open[record.Call]
	switch record.Event {
	case audit.Start:
		f.open[record.Call], item.By = item, f.approvers[record.Call]
		delete(f.approvers, record.Call)
	case audit.End:
		if call != nil {
			delete(f.open, record.Call)
			if item = call.finish(record); item == nil {
				return
			}
		} else if f.MidWay {
			return
		}
	case audit.Tool:
		f.tool = record.Call
	case audit.Blocked:
		if call != nil {
			call.Blocks = append(call.Blocks, item)
		}
	case audit.File:
		// Earlier releases logged an undo, and a tool's edit, as nothing but this.
		if item.Detail = !record.Refused(); record.Op == "undo" {
			item.Event, item.Detail = audit.Undo, false
		} else if record.Command != "" && call == nil && record.Call != f.tool {
			item.Event, item.Detail = audit.Tool, false
		} else if call != nil && item.Detail && record.Op != "other" && record.Op != "mkdir" {
			call.Files += max(record.Count, 1)
		}
	case audit.Verdict:
		if item.Detail = !record.Refused(); call != nil && !item.Detail {
			call.refusals = append(call.refusals, item)
		}
	case audit.Approval:
		// Without an Op it is the use of an approval, not a person's answer.
		if item.Detail = record.Op == ""; item.Detail && call != nil {
			call.By = record.By
		} else if item.Detail {
			f.approvers[record.Call] = record.By
		}
	}
	f.queue = append(f.queue, item)
}

// finish completes a call. It returns a new item when the call's was already taken.
func (call *Item) finish(end audit.Record) *Item {
	item := call
	if call.taken {
		item = &Item{Record: call.Record, Files: call.Files, Blocks: call.Blocks}
		item.Time = end.Time
	}
	item.Event, item.Status, item.Duration, item.By = audit.End, end.Status, end.Duration, cmp.Or(end.By, call.By)
	item.Request = cmp.Or(end.Request, item.Request)
	if end.Verdict != "" {
		item.Verdict, item.Rule, item.Reason, item.Part = end.Verdict, end.Rule, cmp.Or(end.Reason, call.Reason), cmp.Or(end.Part, call.Part)
	}
	if i := slices.IndexFunc(call.refusals, func(r *Item) bool { return r.Rule == item.Rule }); i >= 0 && item.Refused() {
		refusal := call.refusals[i]
		item.Reason = cmp.Or(item.Reason, refusal.Reason)
		refusal.Detail, item.Part = true, cmp.Or(item.Part, refusal.Part, refusal.Command)
	}
	if item == call {
		return nil
	}
	return item
}

// Take returns the items that are ready, in order. A call that has not ended is
// held back for up to patience, so that a quick one gets a single line.
func (f *Feed) Take(patience time.Duration) []*Item {
	n := 0
	for ; n < len(f.queue) && (f.queue[n].Event != audit.Start || time.Since(f.queue[n].arrived) >= patience); n++ {
		f.queue[n].taken = true
	}
	ready := f.queue[:n:n]
	f.queue = f.queue[n:]
	return ready
}
