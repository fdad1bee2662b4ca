package vars

import (
	"cmp"
	"maps"
	"slices"
)

// list is an indexed array.
type list struct {
	values []string
	// indices is nil while the indices are 0, 1, 2 and so on.
	indices []int64
}

func (l *list) index(position int) int64 {
	if l.indices == nil {
		return int64(position)
	}
	return l.indices[position]
}

func (l *list) find(index int64) (position int, found bool) {
	if l.indices == nil {
		return int(min(index, int64(len(l.values)))), index < int64(len(l.values))
	}
	return slices.BinarySearch(l.indices, index)
}

func (l *list) get(index int64) (string, bool) {
	if position, found := l.find(index); found && position >= 0 {
		return l.values[position], true
	}
	return "", false
}

func (l *list) makeSparse() {
	if l.indices == nil {
		l.indices = make([]int64, len(l.values))
		for i := range l.indices {
			l.indices[i] = int64(i)
		}
	}
}

func (l *list) put(index int64, value string) {
	position, found := l.find(index)
	switch {
	case found:
		l.values[position] = value
	case l.indices == nil && index == int64(len(l.values)):
		l.values = append(l.values, value)
	default:
		l.makeSparse()
		l.values, l.indices = slices.Insert(l.values, position, value), slices.Insert(l.indices, position, index)
	}
}

func (l *list) delete(index int64) {
	position, found := l.find(index)
	if !found {
		return
	}
	if l.indices == nil && position == len(l.values)-1 {
		l.values = l.values[:position]
		return
	}
	l.makeSparse()
	l.values, l.indices = deleteAt(l.values, position), deleteAt(l.indices, position)
}

// deleteAt moves the shorter side, so that queues and stacks are both quick.
func deleteAt[T any](items []T, position int) []T {
	if position < len(items)/2 {
		copy(items[1:], items[:position])
		return items[1:]
	}
	return slices.Delete(items, position, position+1)
}

// initialBuckets is the size of bash's hash table for an associative array.
const initialBuckets = 1024

// dictionary is an associative array. Scripts come to depend on the order in
// which bash lists keys, so it keeps what is needed to reproduce that.
type dictionary struct {
	entries map[string]entry
	buckets uint32
	added   int
}

type entry struct {
	value string
	// rank orders the entries of a bucket, highest first.
	rank int
}

func (d *dictionary) len() int {
	if d == nil {
		return 0
	}
	return len(d.entries)
}

func (d *dictionary) clone() *dictionary {
	if d == nil {
		return nil
	}
	return &dictionary{maps.Clone(d.entries), d.buckets, d.added}
}

func (d *dictionary) put(key, value string) {
	e, found := d.entries[key]
	if !found {
		if len(d.entries) >= 2*int(d.buckets) {
			for _, moved := range d.keys() {
				d.added++
				d.entries[moved] = entry{d.entries[moved].value, d.added}
			}
			d.buckets *= 4
		}
		d.added++
		e.rank = d.added
	}
	e.value = value
	d.entries[key] = e
}

func (d *dictionary) keys() []string {
	if d == nil {
		return nil
	}
	type place struct {
		key    string
		bucket uint32
		rank   int
	}
	places := make([]place, 0, len(d.entries))
	for key, e := range d.entries {
		places = append(places, place{key, hash(key) & (d.buckets - 1), e.rank})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), b.rank-a.rank) })
	keys := make([]string, len(places))
	for i, p := range places {
		keys[i] = p.key
	}
	return keys
}

// hash is FNV-1 over signed bytes.
func hash(key string) uint32 {
	sum := uint32(2166136261)
	for i := range len(key) {
		sum = sum*16777619 ^ uint32(int8(key[i]))
	}
	return sum
}
