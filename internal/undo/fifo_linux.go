package undo

import "golang.org/x/sys/unix"

func makeFIFO(dir int, name string) error { return unix.Mkfifoat(dir, name, 0o600) }
