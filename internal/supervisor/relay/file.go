//go:build unix

package relay

import (
	"sync"

	"golang.org/x/sys/unix"
)

const restarted = "gsh: this file reached output.max_size and began again; the earlier output is gone\n"

// ToFile passes what jobs write to detached pipes on to a file, until the last
// writer has gone. A job is never held up or ended for its output: a file that
// is full starts again, and what cannot be written is dropped.
func ToFile(pipes []int, file int, options Options) {
	var mu sync.Mutex
	var size int64
	write := func(text []byte) {
		n, _ := unix.Pwrite(file, text, size)
		size += int64(max(n, 0))
	}
	sink := func(text []byte) bool {
		mu.Lock()
		defer mu.Unlock()
		if options.MaxSize > 0 && size > 0 && size+int64(len(text)) > options.MaxSize && unix.Ftruncate(file, 0) == nil {
			size = 0
			write([]byte(restarted))
		}
		write(text)
		return true
	}
	finder := options.finder()
	var streams []*stream
	for _, pipe := range pipes {
		streams = append(streams, startStream(pipe, -1, finder, sink))
	}
	for _, s := range streams {
		<-s.ended
	}
}
