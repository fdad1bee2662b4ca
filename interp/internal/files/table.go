//go:build unix

package files

import "slices"

// Table maps the descriptor numbers that a script sees to files. They have
// nothing to do with the process's own numbers, some of which Go's runtime holds.
type Table struct{ slots []slot }

type slot struct {
	number int
	file   *File
}

// Get returns the file at a number, or nil.
func (t *Table) Get(number int) *File {
	for _, s := range t.slots {
		if s.number == number {
			return s.file
		}
	}
	return nil
}

// Swap puts file, which may be nil, at a number. The table takes the caller's
// reference, and the caller gets the table's reference to what was there.
func (t *Table) Swap(number int, file *File) (old *File) {
	for i, s := range t.slots {
		if s.number != number {
			continue
		}
		if t.slots[i].file = file; file == nil {
			t.slots = slices.Delete(t.slots, i, i+1)
		}
		return s.file
	}
	if file != nil {
		t.slots = append(t.slots, slot{number, file})
	}
	return nil
}

// Set is Swap, releasing what was there.
func (t *Table) Set(number int, file *File) { t.Swap(number, file).Release() }

// Free returns the first unused number among from, from+step and so on.
func (t *Table) Free(from, step int) int {
	for t.Get(from) != nil {
		if from += step; from < 10 {
			from, step = 64, 1
		}
	}
	return from
}

// Clone returns a table of the same files, with or without the private ones.
func (t *Table) Clone(private bool) Table {
	clone := Table{make([]slot, 0, len(t.slots))}
	for _, s := range t.slots {
		if private || !s.file.Private || s.number < 10 {
			clone.slots = append(clone.slots, slot{s.number, s.file.Retain()})
		}
	}
	return clone
}

// Close releases every file.
func (t *Table) Close() {
	for _, s := range t.slots {
		s.file.Release()
	}
	t.slots = nil
}

// Closed stands for a closed descriptor in what Layout returns.
const Closed = ^uintptr(0)

// Layout returns the real descriptor for each number that a program inherits.
func (t *Table) Layout() ([]uintptr, error) {
	layout := []uintptr{Closed, Closed, Closed}
	for _, s := range t.slots {
		if s.file.Private && s.number >= 10 {
			continue
		}
		fd, err := s.file.FD()
		if err != nil {
			return nil, err
		}
		for len(layout) <= s.number {
			layout = append(layout, Closed)
		}
		layout[s.number] = uintptr(fd)
	}
	return layout, nil
}
