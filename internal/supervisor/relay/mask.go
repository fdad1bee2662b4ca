package relay

// chunkSize is the most that is read at once.
const chunkSize = 64 << 10

// masker replaces the secrets in a stream, however it is split. It holds back
// only an end that could be the start of a secret.
type masker struct {
	// finder is nil when no secret is known.
	finder *finder
	// text starts with what the last round kept, of which done bytes have been
	// passed on or masked already.
	text []byte
	done int

	matches []match
	masked  []byte
}

func newMasker(f *finder) *masker {
	return &masker{finder: f, text: make([]byte, 0, chunkSize+longestSecret)}
}

// room returns where to put the next input. That spares a copy.
func (m *masker) room() []byte { return m.text[len(m.text) : len(m.text)+chunkSize] }

// take deals with n new bytes in room, and gives emit all that is certain.
func (m *masker) take(n int, emit func([]byte)) {
	m.text = m.text[:len(m.text)+n]
	certain := len(m.text)
	if m.finder != nil {
		certain = m.finder.unfinished(m.text)
	}
	m.pass(certain, emit)
	m.text, m.done = m.text[:copy(m.text, m.text[certain:])], m.done-certain
}

// held counts the bytes that are being held back.
func (m *masker) held() int { return len(m.text) - m.done }

// release passes on what is held back. If a secret is then completed, its rest is still masked.
func (m *masker) release(emit func([]byte)) { m.pass(len(m.text), emit) }

// pass emits the text up to end, and any secret that starts before there.
func (m *masker) pass(end int, emit func([]byte)) {
	if m.finder != nil {
		m.matches = m.finder.find(m.matches[:0], m.text)
	}
	m.masked = m.masked[:0]
	for _, found := range m.matches {
		if found.start < end && found.end > m.done {
			m.masked = append(append(m.masked, m.text[m.done:max(m.done, found.start)]...), found.label...)
			m.done = found.end
		}
	}
	out := m.text[m.done:max(m.done, end)]
	m.done += len(out)
	if len(m.masked) > 0 {
		m.masked = append(m.masked, out...)
		out = m.masked
	}
	if len(out) > 0 {
		emit(out)
	}
}
