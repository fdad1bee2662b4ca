package undo

import "errors"

const keepAccessTime = 0

// macOS has no mkfifoat before version 13, and a path could lead through a link.
func makeFIFO(int, string) error { return errors.New("it was a FIFO; make it again with mkfifo") }

// clone fails, since macOS clones only into a file that does not exist yet.
func clone(int, int) error { return errors.ErrUnsupported }

// macOS has no leases, so gsh cannot tell who writes a file.
func hasWriter(int) bool { return false }

func isPlainAndUnused(int) bool { return false }

func holders() map[string]string { return nil }
