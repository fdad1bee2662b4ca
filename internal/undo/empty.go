//go:build unix

package undo

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// Emptying is Writing for a file that is about to be opened with O_TRUNC. One that
// is too large to copy is kept by a link, and an empty file takes its place.
func (j *Journal) Emptying(path string) *Loss {
	j.resolveDoubts(path)
	if j.store.scope.Covers(path, false) && !j.saved.Has(path) {
		found := glance(path)
		isTooLarge := found.size > j.store.MaxFileSize || j.copied+found.size > j.store.MaxSize
		if isTooLarge && isReplaceable(path, found) {
			j.swapForEmpty(&record{tag: before, path: path, state: found})
		}
	}
	return j.Writing(path)
}

// isReplaceable reports whether nobody could tell a new file from this one, once emptied.
func isReplaceable(path string, found state) bool {
	if found.kind != regular || found.shared || int(found.uid) != os.Geteuid() || found.mode&0o200 == 0 {
		return false
	}
	fd, err := openToRead(path)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return isPlainAndUnused(fd)
}

func (j *Journal) swapForEmpty(r *record) {
	if j.writeLinked(r) != nil {
		return
	}
	err := fsys.InParentNoLinks(r.path, func(dir int, name string) error {
		temporary := temporaryName()
		fd, err := unix.Openat(dir, temporary, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		if err = errors.Join(unix.Fchown(fd, -1, int(r.gid)), unix.Fchmod(fd, r.mode), unix.Close(fd)); err == nil {
			err = unix.Renameat(dir, temporary, dir, name)
		}
		if err != nil {
			_ = unix.Unlinkat(dir, temporary, 0)
		}
		return err
	})
	if err != nil {
		j.cancel(&doubt{records: []int64{r.offset}})
	} else {
		j.saved.Add(r.path)
	}
}
