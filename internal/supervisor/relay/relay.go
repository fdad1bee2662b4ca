//go:build unix

package relay

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sensitive"
)

// Options say what is done to the output.
type Options struct {
	// Secrets is called once, from another goroutine. Nil masks nothing.
	Secrets func() []sensitive.Value
	// MaxSize bounds each stream, in bytes; 0 means no limit.
	MaxSize int64
}

// finder starts to prepare the search, and returns a function that waits for it.
func (o Options) finder() func() *finder {
	if o.Secrets == nil {
		return func() *finder { return nil }
	}
	prepared := sync.OnceValue(func() *finder { return newFinder(o.Secrets()) })
	go prepared()
	return prepared
}

// Relay passes a command's stdout and stderr on to the caller's. Its methods
// wait for as long as the caller does not read.
type Relay struct {
	lanes []*lane
	// stderr is the lane that leads to the caller's stderr, if any does.
	stderr *lane
	finder func() *finder
}

// lane is a stream that leads to the caller. The stream's lock guards the outlet.
type lane struct {
	*stream
	outlet outlet
}

// Start relays those of the caller's descriptors that are not a terminal or
// another device. It returns the write ends to use in their place, or -1 for
// one that is left alone; the caller closes them. Two that lead to the same
// place share one pipe, which keeps their order.
func Start(stdout, stderr int, options Options) (*Relay, [2]int, error) {
	r, inlets := &Relay{}, [2]int{-1, -1}
	var places [2]unix.Stat_t
	for i, fd := range [...]int{stdout, stderr} {
		if unix.Fstat(fd, &places[i]) != nil || places[i].Mode&unix.S_IFMT == unix.S_IFCHR {
			continue
		}
		var err error
		if i == 1 && inlets[0] >= 0 && samePlace(places[0], places[1]) {
			inlets[i], err = unix.FcntlInt(uintptr(inlets[0]), unix.F_DUPFD_CLOEXEC, 3)
		} else {
			inlets[i], err = r.addLane(fd, options)
		}
		if err != nil {
			unix.Close(inlets[0])
			return nil, inlets, fmt.Errorf("cannot make a pipe for the command's output: %w", err)
		}
		if i == 1 {
			r.stderr = r.lanes[len(r.lanes)-1]
		}
	}
	return r, inlets, nil
}

// samePlace distrusts an inode of 0, which macOS may give to any socket.
func samePlace(a, b unix.Stat_t) bool { return a.Dev == b.Dev && a.Ino == b.Ino && a.Ino != 0 }

func (r *Relay) addLane(fd int, options Options) (inlet int, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	if err = unix.Pipe(ends[:]); err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
		err = unix.SetNonblock(ends[0], true)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return -1, err
	}
	if r.finder == nil {
		r.finder = options.finder()
	}
	l := &lane{outlet: outlet{fd: fd, limit: options.MaxSize}}
	l.stream = startStream(ends[0], fd, r.finder, l.outlet.write)
	r.lanes = append(r.lanes, l)
	return ends[1], nil
}

// Note writes gsh's own text to stderr, masked, after the output so far and on
// a line of its own. No limit applies. It reports false when stderr is not relayed.
func (r *Relay) Note(text string) (written bool) {
	l := r.stderr
	if l == nil {
		return false
	}
	var masked []byte
	m, collect := newMasker(r.finder()), func(part []byte) { masked = append(masked, part...) }
	for rest := text; rest != ""; {
		n := copy(m.room(), rest)
		m.take(n, collect)
		rest = rest[n:]
	}
	m.release(collect)

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.catchUp(); l.outlet.midLine {
		masked = slices.Insert(masked, 0, '\n')
	}
	l.outlet.midLine = false
	_ = WriteAll(l.outlet.fd, masked) // there is nowhere else to say it
	return true
}

// Read counts the bytes that the command has written. It never waits.
func (r *Relay) Read() (total int64) {
	for _, l := range r.lanes {
		total += l.read.Load()
	}
	return total
}

// CatchUp passes on all that has been written so far.
func (r *Relay) CatchUp() {
	for _, l := range r.lanes {
		l.mu.Lock()
		l.catchUp()
		l.mu.Unlock()
	}
}

// Settle ends a call's output: it passes on what has been written, starts the
// limit afresh, and returns what was lost.
func (r *Relay) Settle() (losses []Loss) {
	for _, l := range r.lanes {
		l.mu.Lock()
		l.catchUp()
		l.release()
		if loss := l.outlet.renew(); loss.Dropped > 0 || loss.Err != nil {
			losses = append(losses, loss)
		}
		l.mu.Unlock()
	}
	return losses
}

// Last returns the end of each stream, as it was at the latest Settle.
func (r *Relay) Last() (text string) {
	for _, l := range r.lanes {
		l.mu.Lock()
		text += string(l.outlet.last)
		l.mu.Unlock()
	}
	return text
}

// What outlives the shell may be about to finish, as the tee in `exec > >(tee log)`
// is. It is waited for until it falls quiet, within a bound.
const stragglersQuiet, stragglersLongest = 250 * time.Millisecond, time.Second

// Detach stops relaying, and returns the pipes that still have a writer.
func (r *Relay) Detach() (pipes []int) {
	start := time.Now()
	for last := int64(-1); last != r.Read() && time.Since(start) < stragglersLongest; {
		last = r.Read()
		r.awaitEnd(stragglersQuiet)
	}
	for _, l := range r.lanes {
		l.mu.Lock()
		l.catchUp()
		l.release()
		if l.detached = !l.over; l.detached {
			pipes = append(pipes, l.pipe)
		}
		l.mu.Unlock()
	}
	return pipes
}

func (r *Relay) awaitEnd(limit time.Duration) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for _, l := range r.lanes {
		select {
		case <-l.ended:
		case <-timer.C:
			return
		}
	}
}
