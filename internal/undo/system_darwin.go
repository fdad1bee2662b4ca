package undo

import (
	"errors"

	"golang.org/x/sys/unix"
)

// describe is lstat, with the time of birth.
func describe(dir int, name string) (state, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return state{}, err
	}
	return state{
		uid: stat.Uid, gid: stat.Gid, size: stat.Size, modified: stat.Mtim.Nano(), shared: stat.Nlink > 1,
		id: identity{stat.Ino, stat.Btim.Nano()}, mount: uint64(stat.Dev),
	}.ofType(uint32(stat.Mode)), nil
}

const keepAccessTime = 0

// macOS has no mkfifoat before version 13, and a path could lead through a link.
func makeFIFO(int, string) error { return errors.New("it was a FIFO; make it again with mkfifo") }

// clone fails, since macOS clones only into a file that does not exist yet.
func clone(int, int) error { return errors.ErrUnsupported }

// macOS has no leases, so gsh cannot tell who writes a file.
func hasWriter(int) bool { return false }

func isPlainAndUnused(int) bool { return false }

func holders() map[string]string { return nil }
