//go:build unix

package uplink

import (
	"math/rand/v2"
	"sync"
	"time"

	"gsh/internal/wire"
)

// End is either end of the line. It is safe for concurrent use, with one Listen.
type End struct {
	conn *wire.Conn

	mu      sync.Mutex
	waiting map[uint64]chan Message
	// over is closed when no more answers will be read.
	over chan struct{}
	// sending keeps the descriptor open while it is written to.
	sending sync.RWMutex
	closed  bool
}

// NewEnd takes over a connection.
func NewEnd(conn *wire.Conn) *End {
	return &End{conn: conn, waiting: map[uint64]chan Message{}, over: make(chan struct{})}
}

// Send is silent about a peer that has gone: Listen finds that out.
func (e *End) Send(m Message, fds ...int) {
	e.sending.RLock()
	defer e.sending.RUnlock()
	if !e.closed {
		_ = e.conn.Send(&m, fds...)
	}
}

// Ask sends a message, and waits a limited time for its answer.
func (e *End) Ask(m Message, patience time.Duration, fds ...int) (answer Message, answered bool) {
	// Random, since a warden may read the answers that were meant for its call.
	m.ID = rand.Uint64()
	answers := make(chan Message, 1)
	e.mu.Lock()
	e.waiting[m.ID] = answers
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.waiting, m.ID)
	}()
	e.Send(m, fds...)
	select {
	case answer = <-answers:
		return answer, true
	case <-e.over:
	case <-time.After(patience):
	}
	select {
	case answer = <-answers:
		return answer, true
	default:
		return answer, false
	}
}

// Listen passes messages to handle, until it returns false or the line ends.
func (e *End) Listen(handle func(m Message, fds []int) (more bool)) {
	defer close(e.over)
	for {
		var m Message
		fds, err := e.conn.Receive(&m)
		if err != nil {
			return
		}
		if m.Verb != Done {
			if !handle(m, fds) {
				return
			}
			continue
		}
		e.mu.Lock()
		if answers := e.waiting[m.ID]; answers != nil {
			answers <- m
			delete(e.waiting, m.ID)
		}
		e.mu.Unlock()
	}
}

// Close closes this end.
func (e *End) Close() {
	e.sending.Lock()
	defer e.sending.Unlock()
	if !e.closed {
		e.closed = true
		e.conn.Close()
	}
}
