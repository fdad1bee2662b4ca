//go:build unix

package relay

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

const (
	// endless is how much may be dropped before the pipe is closed. Up to there
	// a noisy build runs on, and keeps its exit status.
	endless = 1 << 30
	// tailSize bounds the end of the output that is kept.
	tailSize = 2 << 10
)

// Loss describes output that did not reach the caller.
type Loss struct {
	// Descriptor is the caller's, 1 or 2.
	Descriptor int
	// Dropped counts the bytes past the limit, and Tail is their last lines, if they are text.
	Dropped int64
	Tail    string
	// Closed is set when the flood seemed endless, and its writers got SIGPIPE.
	Closed bool
	// Err is why the caller's file could not be written.
	Err error
}

// outlet writes to one of the caller's descriptors, up to a limit.
type outlet struct {
	fd            int
	limit, passed int64
	// midLine is set when the last byte written was no newline.
	midLine bool
	loss    Loss
	// tail is the end of the output, dropped or not, and last was that at the latest renew.
	tail, last []byte
}

func (o *outlet) write(text []byte) (wantsMore bool) {
	room := int64(len(text))
	if o.limit > 0 {
		room = min(room, o.limit-o.passed)
	}
	if room > 0 {
		o.passed, o.midLine = o.passed+room, text[room-1] != '\n'
		if err := WriteAll(o.fd, text[:room]); err != nil {
			if !errors.Is(err, unix.EPIPE) && !errors.Is(err, unix.ECONNRESET) {
				o.loss.Err = err
			}
			return false
		}
	}
	o.tail = append(o.tail, text[max(0, len(text)-tailSize):]...)
	o.tail = o.tail[:copy(o.tail, o.tail[max(0, len(o.tail)-tailSize):])]
	o.loss.Dropped += int64(len(text)) - room
	o.loss.Closed = o.loss.Dropped >= endless
	return !o.loss.Closed
}

// renew starts the count again, and returns what was lost until now.
func (o *outlet) renew() Loss {
	const tailLines = 20
	loss, tail := o.loss, o.tail
	if loss.Dropped > int64(len(tail)) {
		_, tail, _ = bytes.Cut(tail, []byte("\n"))
	} else {
		tail = tail[len(tail)-int(loss.Dropped):]
	}
	if utf8.Valid(tail) && bytes.IndexByte(tail, 0) < 0 {
		lines := bytes.Split(bytes.TrimRight(tail, "\n"), []byte("\n"))
		loss.Tail = string(bytes.Join(lines[max(0, len(lines)-tailLines):], []byte("\n")))
	}
	loss.Descriptor = o.fd
	o.passed, o.loss, o.last, o.tail = 0, Loss{}, o.tail, nil
	return loss
}
