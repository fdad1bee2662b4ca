//go:build unix

package undo

import "sync"

const (
	maxWatched = 64
	// maxWatchedSum is the largest file that is watched by its content, and not only by its time.
	maxWatchedSum = 4 << 20
	// pulsesToOpen is how long a process gets to open a file, after the gate has let it.
	pulsesToOpen = 3
)

// watch tells a call's writes to a file from those of other processes. The gate
// shows every time that the call opens one. So once nobody has the file open, it
// must stay as it is until the gate shows it again. A nil watch sees nothing.
type watch struct {
	mu    sync.Mutex
	files map[string]*watched
}

type watched struct {
	pulses int
	// settled is what the file held once the call had closed it.
	settled  *state
	byOthers bool
}

// touch is told that the call is about to open a file for writing.
func (w *watch) touch(path string, hadWriter bool) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if file := w.files[path]; file != nil {
		*file = watched{byOthers: file.wasWrittenByOthers(path)}
	} else if len(w.files) < maxWatched {
		if w.files == nil {
			w.files = map[string]*watched{}
		}
		w.files[path] = &watched{byOthers: hadWriter}
	}
}

func (w *watch) forget(path string) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.files, path)
	}
}

func (w *watch) forgetAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.files)
}

// settle is called at each pulse.
func (w *watch) settle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for path, file := range w.files {
		if file.pulses++; file.pulses < pulsesToOpen || file.settled != nil || file.byOthers || glance(path).kind != regular || isBeingWritten(path) {
			continue
		}
		found := inspect(path, maxWatchedSum, make([]byte, 16<<10))
		file.settled = &found
	}
}

func (file *watched) wasWrittenByOthers(path string) bool {
	if file.byOthers || file.settled == nil {
		return file.byOthers
	}
	now := version{glance(path), source{storage: inPlace, path: path}}
	return now.modified != file.settled.modified && !comparer{maxWatchedSum, make([]byte, 16<<10)}.sameContent(&version{state: *file.settled}, &now)
}

// verdicts returns the flags for the after records of the files that need one.
func (w *watch) verdicts() map[string]flags {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	verdicts := map[string]flags{}
	for path, file := range w.files {
		if file.wasWrittenByOthers(path) {
			verdicts[path] = byOthers
		} else if file.settled == nil && glance(path).kind == regular && isBeingWritten(path) {
			verdicts[path] = heldOpen
		}
	}
	return verdicts
}
