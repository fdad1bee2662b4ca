package session

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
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
	if len(m.pending) == 0 {
		return
	}
	if file, err := os.OpenFile(m.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(m.pending)
		file.Close()
	}
	m.pending = m.pending[:0]
}

func (m *marks) has(sum mark) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if bytes.Contains(m.pending, sum[:]) {
		return true
	}
	file, err := os.Open(m.path)
	if err != nil {
		return false
	}
	defer file.Close()
	batch := make([]byte, markBatch)
	for err == nil {
		var n int
		if n, err = io.ReadFull(file, batch); bytes.Contains(batch[:n], sum[:]) {
			return true
		}
	}
	return false
}
