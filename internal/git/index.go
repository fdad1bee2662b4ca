package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
)

// Index is the list of tracked files. Its names are relative to the root, with
// forward slashes.
type Index struct {
	root    string
	written time.Time
	entries []entry // sorted by name
}

type entry struct {
	name       string
	object     []byte
	modified   time.Time
	size, mode uint32
	conflicted bool
}

const (
	maxIndexSize = 1 << 30
	// A version 4 index repeats the start of a name for free, so a small one can fill all memory.
	maxNameGrowth = 16
	// Larger files whose time changed count as changed without being read.
	maxHashedSize = 32 << 20
	typeMask      = 0o170000
	typeFolder    = 0o040000 // in a sparse index
	typeSubmodule = 0o160000
)

// Index reads the repository's index.
func (r Repo) Index() (*Index, error) {
	index, path := &Index{root: r.Root}, filepath.Join(r.GitDir, "index")
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	} else if err != nil {
		return nil, err
	}
	data, err := fsys.Read(path, maxIndexSize)
	if err != nil {
		return nil, err
	}
	index.written = info.ModTime()
	// The file does not name its hash, but only one size makes its parts add up.
	for _, hashSize := range []int{sha1.Size, sha256.Size} {
		if index.entries, err = decodeIndex(data, hashSize); !errors.Is(err, errOtherFormat) {
			return index, err
		}
	}
	index.entries, err = r.listIndex()
	return index, err
}

var errOtherFormat = errors.New("not a plain index with this hash")

// decodeIndex reads versions 2 to 4 of gitformat-index(5), unless the index is split.
func decodeIndex(data []byte, hashSize int) (entries []entry, err error) {
	const headerSize, statSize = 12, 40
	number := func(at int) uint32 { return binary.BigEndian.Uint32(data[at:]) }
	if len(data) < headerSize+hashSize || string(data[:4]) != "DIRC" || number(4) < 2 || number(4) > 4 {
		return nil, errOtherFormat
	}
	compressed, at, end, previous := number(4) == 4, headerSize, len(data)-hashSize, ""
	room := maxNameGrowth * len(data)
	for range number(8) {
		start, name := at, ""
		if at += statSize + hashSize + 2; at+2 > end {
			return nil, errOtherFormat
		}
		flags := binary.BigEndian.Uint16(data[at-2:])
		if flags&0x4000 != 0 {
			at += 2
		}
		if compressed {
			strip := -1
			for more := true; more && at < end && strip <= len(previous); at++ {
				strip, more = (strip+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
			}
			if strip < 0 || strip > len(previous) {
				return nil, errOtherFormat
			}
			name = previous[:len(previous)-strip]
		}
		length := bytes.IndexByte(data[at:end], 0)
		if length < 0 {
			return nil, errOtherFormat
		}
		name, at = name+string(data[at:at+length]), at+length+1
		if !compressed {
			at = start + (at-start+7)&^7
		}
		if min(len(name), 0xfff) != int(flags&0xfff) {
			return nil, errOtherFormat
		}
		if room -= len(name); room < 0 {
			return nil, errors.New("git's index holds implausibly long names")
		}
		previous = name
		entries = append(entries, entry{
			name: name, object: data[start+statSize : start+statSize+hashSize],
			modified: time.Unix(int64(number(start+8)), int64(number(start+12))),
			mode:     number(start + 24), size: number(start + 36), conflicted: flags&0x3000 != 0,
		})
	}
	for at >= 0 && at+8 <= end && string(data[at:at+4]) != "link" {
		at += 8 + int(number(at+4))
	}
	if at != end {
		return nil, errOtherFormat
	}
	return entries, nil
}

// listIndex asks git for the entries. They lack times, so every file gets hashed.
func (r Repo) listIndex() ([]entry, error) {
	lines, err := r.names("ls-files", "-z", "--stage")
	var entries []entry
	for _, line := range lines {
		details, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(details)
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-files printed %q", line)
		}
		mode, _ := strconv.ParseUint(fields[0], 8, 32)
		object, _ := hex.DecodeString(fields[1])
		entries = append(entries, entry{name: name, object: object, mode: uint32(mode), conflicted: fields[2] != "0"})
	}
	return entries, err
}

func (x *Index) search(name string) (int, bool) {
	return slices.BinarySearchFunc(x.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

// Tracks reports whether name is a tracked file, or a folder that holds one.
func (x *Index) Tracks(name string) bool {
	if _, found := x.search(name); found {
		return true
	}
	at, _ := x.search(name + "/")
	return at < len(x.entries) && strings.HasPrefix(x.entries[at].name, name+"/")
}

// Names returns every tracked file.
func (x *Index) Names() []string {
	names := make([]string, len(x.entries))
	for i, e := range x.entries {
		names[i] = e.name
	}
	return slices.Compact(names)
}

// Edited reports whether a tracked file's content differs from the index.
func (x *Index) Edited(name string) bool {
	at, found := x.search(name)
	return found && x.differs(x.entries[at])
}

// differs is false for a deleted file, since the index still has its content.
func (x *Index) differs(e entry) bool {
	if kind := e.mode & typeMask; kind == typeFolder || kind == typeSubmodule || !filepath.IsLocal(e.name) {
		return false
	}
	path := filepath.Join(x.root, e.name)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return false
	case e.conflicted:
		return true
	case uint32(info.Size()) == e.size && info.ModTime().Equal(e.modified) && e.modified.Before(x.written):
		return false
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return !isBlob([]byte(target), e.object)
	}
	return !x.holds(e)
}

func isBlob(content, object []byte) bool {
	hash := sha1.New()
	if len(object) == sha256.Size {
		hash = sha256.New()
	}
	hash.Write([]byte("blob " + strconv.Itoa(len(content)) + "\x00"))
	hash.Write(content)
	return bytes.Equal(hash.Sum(nil), object)
}

// HasContentOf reports whether the index holds a file's present content. Unlike
// Edited, it trusts no size or time that the index claims.
func (x *Index) HasContentOf(name string) bool {
	at, found := x.search(name)
	return found && x.holds(x.entries[at])
}

func (x *Index) holds(e entry) bool {
	content, err := fsys.Read(filepath.Join(x.root, e.name), maxHashedSize)
	return err == nil && (isBlob(content, e.object) || isBlob(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), e.object))
}
