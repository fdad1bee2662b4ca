package session

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"slices"
	"sync"
)

// mark stands for one fact. Hashes keep the set small and of fixed width.
type mark [16]byte

func markOf(kind, key string) mark {
	sum := sha256.Sum256([]byte(kind + "\x00" + key))
	return mark(sum[:len(mark{})])
}

// marks is a set on disk that only grows. Losing a mark costs a repeated
// warning or question, so its errors are dropped.
type marks struct {
	path    string
	mu      sync.Mutex
	pending []byte
	// index holds the start of each of the file's first marks, sorted. It is built
	// once lookups are frequent enough to repay that.
	index   []uint64
	lookups int
	batch   []byte
}

const markBatch = 1024 * len(mark{})

func (m *marks) add(sum mark) {
	m.mu.Lock()
	m.pending = append(m.pending, sum[:]...)
	full := len(m.pending) >= markBatch
	m.mu.Unlock()
	if full {
		m.flush()
	}
}

func (m *marks) flush() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.pending) > 0 {
		appendTo(m.path, m.pending)
		m.pending = m.pending[:0]
	}
}

func (m *marks) has(sum mark) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, indexed := slices.BinarySearch(m.index, binary.BigEndian.Uint64(sum[:])); indexed || bytes.Contains(m.pending, sum[:]) {
		return true
	}
	file, err := os.Open(m.path)
	if err != nil {
		return false
	}
	defer file.Close()
	const frequent = 32
	m.lookups++
	indexing, indexed := m.lookups%frequent == 0, len(m.index)
	found := false
	if m.batch == nil {
		m.batch = make([]byte, markBatch)
	}
	batch := m.batch
	for at := int64(indexed * len(sum)); err == nil; at += int64(len(batch)) {
		var n int
		n, err = file.ReadAt(batch, at)
		found = found || bytes.Contains(batch[:n], sum[:])
		for i := 0; indexing && i+len(sum) <= n; i += len(sum) {
			m.index = append(m.index, binary.BigEndian.Uint64(batch[i:]))
		}
	}
	if len(m.index) > indexed {
		slices.Sort(m.index)
	}
	return found
}
