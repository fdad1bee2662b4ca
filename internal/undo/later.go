//go:build unix

package undo

import (
	"cmp"
	"slices"
)

// laterRecords indexes all that the store has recorded since the replay's first event.
type laterRecords struct {
	// byPath has the before records, oldest first, and bySize those of things that were there.
	byPath map[string][]event
	bySize map[int64][]event
	// models maps a file that an undo made to the one that it stands for.
	models map[identity]identity
}

func (r *replay) laterRecords() *laterRecords {
	if r.later != nil {
		return r.later
	}
	r.later = &laterRecords{map[string][]event{}, map[int64][]event{}, map[identity]identity{}}
	for _, entry := range r.history.Entries {
		for _, journal := range entry.journals {
			if journal.alive < r.since {
				continue
			}
			records, _ := journal.records() // it only adds to what is known
			linkedFiles := map[identity]*record{}
			for i := range records {
				switch record := &records[i]; record.tag {
				case before:
					r.later.byPath[record.path] = append(r.later.byPath[record.path], event{record, journal})
					if record.storage == linked {
						linkedFiles[record.id] = record
					}
					if record.kind != absent && record.kind != folder {
						r.later.bySize[record.size] = append(r.later.bySize[record.size], event{record, journal})
					}
				case reborn:
					r.later.models[identity{uint64(record.ref), record.size}] = record.id
					// The link has gone, since its like took its place.
					if model := linkedFiles[record.id]; model != nil && record.summed {
						model.sum, model.summed = record.sum, true
					}
				}
			}
		}
	}
	for _, events := range r.later.byPath {
		slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	}
	return r.later
}

// next returns the first record of an event's path that a later call wrote.
func (l *laterRecords) next(e event) (event, bool) {
	for _, other := range l.byPath[e.path] {
		if other.at > e.at && other.journal != e.journal {
			return other, true
		}
	}
	return event{}, false
}

// savedBy returns what a before record has saved. A file that is kept by a link
// can outlive it in the workspace, under another name or because of a kill.
// Whatever then changed it in place has copied it first.
func (r *replay) savedBy(e event) version {
	saved := e.versionIn(e.journal.path)
	if e.storage != linked || glance(saved.source.path).modified == e.modified {
		return saved
	}
	for _, other := range r.laterRecords().bySize[e.size] {
		if other.id.is(e.id) && other.modified == e.modified && (other.storage == inline || other.storage == cloned) {
			saved.source, saved.sum, saved.summed = other.versionIn(other.journal.path).source, other.sum, other.summed
			break
		}
	}
	return saved
}

// find returns a saved copy of a file, under whichever name it was saved.
func (r *replay) find(wanted state) (source, bool) {
	for _, e := range r.laterRecords().bySize[wanted.size] {
		// Without a sum, it has to be that very file or an undo's copy of it.
		isCandidate := r.originOf(e.id).is(r.originOf(wanted.id)) || wanted.summed && e.summed && e.sum == wanted.sum
		if saved := e.versionIn(e.journal.path); isCandidate && e.kind == regular && saved.exists() && r.sameContent(&version{state: wanted}, &saved) {
			return saved.source, true
		}
	}
	return source{}, false
}

// originOf returns the file that another stands for, after any number of undos.
func (r *replay) originOf(id identity) identity {
	models := r.laterRecords().models
	for range len(models) {
		model, found := models[id]
		if !found {
			break
		}
		id = model
	}
	return id
}
