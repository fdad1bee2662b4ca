//go:build unix && !linux

package undo

import "errors"

// macOS has no mkfifoat before version 13, and a path could lead through a link.
func makeFIFO(int, string) error { return errors.New("it was a FIFO; make it again with mkfifo") }
