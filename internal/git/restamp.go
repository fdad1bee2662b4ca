//go:build unix

package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// Stamp is how an index entry starts: a file's ctime, mtime, device and inode.
// git takes a file whose stamp differs for an edited one, and a rebase stops at it.
type Stamp [24]byte

// StampOf returns a file's stamp.
func StampOf(stat *unix.Stat_t) (stamp Stamp) {
	fields := [...]uint32{
		uint32(stat.Ctim.Sec), uint32(stat.Ctim.Nsec), uint32(stat.Mtim.Sec), uint32(stat.Mtim.Nsec), uint32(stat.Dev), uint32(stat.Ino),
	}
	for i, field := range fields {
		binary.BigEndian.PutUint32(stamp[4*i:], field)
	}
	return stamp
}

// Restamp replaces stamps in an index file, for content that was written in one
// place and now lies in another.
func Restamp(index string, moved map[Stamp]Stamp) error {
	const limit = 256 << 20
	content, err := fsys.ReadNoLinks(index, limit)
	if err != nil || len(content) < sha256.Size {
		return err
	}
	checksum := func() {} // index.skipHash leaves zeros
	if body := content[:len(content)-sha1.Size]; sha1.Sum(body) == [sha1.Size]byte(content[len(body):]) {
		checksum = func() { *(*[sha1.Size]byte)(content[len(body):]) = sha1.Sum(body) }
	} else if body := content[:len(content)-sha256.Size]; sha256.Sum256(body) == [sha256.Size]byte(content[len(body):]) {
		checksum = func() { *(*[sha256.Size]byte)(content[len(body):]) = sha256.Sum256(body) }
	}
	for old, now := range moved {
		if at := bytes.Index(content, old[:]); at >= 0 {
			copy(content[at:], now[:])
		}
	}
	checksum()
	file, err := fsys.OpenFileNoLinks(index, os.O_WRONLY)
	if err != nil {
		return err
	}
	return fsys.Overwrite(file, content)
}
