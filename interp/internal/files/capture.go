//go:build unix

package files

import (
	"errors"
	"sync"
)

// ErrTooLarge is the error for more data than the caller allows.
var ErrTooLarge = errors.New("too large")

// Capture collects what is written to a file, as for $(...).
type Capture struct {
	limit int
	data  []byte
	err   error

	// reader is the pipe's end, once a program has needed one.
	reader *File
	// Unattended promises that whoever asks for the descriptor next will not
	// wait for a writer before Finish, so that no goroutine has to read.
	Unattended bool
	drained    sync.Once
}

// NewCapture returns a Capture of up to limit bytes, and its file.
func NewCapture(limit int) (*Capture, *File) {
	c := &Capture{limit: limit}
	return c, (&File{Kind: Pipe, capture: c}).Retain()
}

func (c *Capture) add(data []byte) error {
	if len(c.data)+len(data) > c.limit {
		c.err = ErrTooLarge
		return c.err
	}
	c.data = append(c.data, data...)
	return nil
}

func (c *Capture) connect() (int, error) {
	ends, err := pipe()
	if err != nil {
		return -1, err
	}
	if c.reader = New(ends[0], Pipe); !c.Unattended {
		go c.drain()
	}
	return ends[1], nil
}

func (c *Capture) drain() {
	c.drained.Do(func() {
		defer c.reader.Release()
		data, err := c.reader.ReadAll(c.limit - len(c.data))
		if c.err = errors.Join(c.err, err); len(c.data) == 0 {
			c.data = data
		} else {
			c.data = append(c.data, data...)
		}
	})
}

// Blocks reports whether Finish may have to wait for a program.
func (c *Capture) Blocks() bool { return c.reader != nil }

// Finish returns the output once every writer has closed the file.
func (c *Capture) Finish() ([]byte, error) {
	if c.reader != nil {
		c.drain()
	}
	return c.data, c.err
}
