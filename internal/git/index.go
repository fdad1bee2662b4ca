package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"gsh/internal/sys/fsys"
)

// Index is the list of tracked files. Its names are relative to the root, with
// forward slashes.
type Index struct {
	root    string
	written int64
	entries []entry // sorted by name
	// staged spares Committed a run of git for each file.
	staged struct {
		sync.Once
		names []string
		err   error
	}
}

type entry struct {
	name, object string
	modified     int64 // in nanoseconds
	size, mode   uint32
	// stage is 0 unless the file has a merge conflict.
	stage uint8
	marks marks
}

// marks are an entry's extended flags.
type marks uint8

const (
	intentToAdd  marks = 0x20
	skipWorktree marks = 0x40
)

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

// lastRead spares the decoding of an index that has not changed. git replaces
// the file whole, so its identity, size and time tell.
var lastRead struct {
	sync.Mutex
	file  fs.FileInfo
	index *Index
}

// Index reads the repository's index.
func (r Repo) Index() (*Index, error) { return r.indexIn(filepath.Join(r.GitDir, "index")) }

func (r Repo) indexIn(path string) (*Index, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Index{root: r.Root}, nil
	} else if err != nil {
		return nil, err
	}
	lastRead.Lock()
	defer lastRead.Unlock()
	if last := lastRead.file; os.SameFile(last, info) && last.Size() == info.Size() && last.ModTime().Equal(info.ModTime()) && lastRead.index.root == r.Root {
		return lastRead.index, nil
	}
	entries, err := r.readEntries(path)
	if err != nil {
		return nil, err
	}
	lastRead.file, lastRead.index = info, &Index{root: r.Root, written: info.ModTime().UnixNano(), entries: entries}
	return lastRead.index, nil
}

func (r Repo) readEntries(path string) ([]entry, error) {
	data, err := fsys.Read(path, maxIndexSize)
	if err != nil {
		return nil, err
	}
	// The file does not name its hash, but only one size makes its parts add up.
	for _, hashSize := range []int{sha1.Size, sha256.Size} {
		if entries, err := decodeIndex(data, hashSize); !errors.Is(err, errOtherFormat) {
			return entries, err
		}
	}
	return r.listIndex(path)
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
	// Names and objects are parts of the data, which nothing changes afterwards.
	text := unsafe.String(&data[0], len(data))
	entries = make([]entry, 0, min(int(number(8)), len(data)/(statSize+hashSize)))
	for range number(8) {
		start, name := at, ""
		if at += statSize + hashSize + 2; at+2 > end {
			return nil, errOtherFormat
		}
		flags, extended := binary.BigEndian.Uint16(data[at-2:]), marks(0)
		if flags&0x4000 != 0 {
			extended, at = marks(data[at]), at+2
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
		name, at = name+text[at:at+length], at+length+1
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
			name: name, object: text[start+statSize : start+statSize+hashSize],
			modified: int64(number(start+8))*int64(time.Second) + int64(number(start+12)),
			mode:     number(start + 24), size: number(start + 36), stage: uint8(flags>>12) & 3, marks: extended,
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
func (r Repo) listIndex(path string) ([]entry, error) {
	out, err := r.run(job{index: path, args: []string{"ls-files", "-z", "--stage"}})
	lines := splitNames(out)
	var entries []entry
	for _, line := range lines {
		details, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(details)
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-files printed %q", line)
		}
		mode, _ := strconv.ParseUint(fields[0], 8, 32)
		object, _ := hex.DecodeString(fields[1])
		entries = append(entries, entry{name: name, object: string(object), mode: uint32(mode), stage: fields[2][0] - '0'})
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
	case e.stage != 0:
		return true
	case uint32(info.Size()) == e.size && info.ModTime().UnixNano() == e.modified && e.modified < x.written:
		return false
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return !isBlob([]byte(target), e.object)
	}
	return !x.holds(e)
}

func isBlob(content []byte, object string) bool { return blobID(content, len(object)) == object }

// HasContentOf reports whether the index holds a file's present content. Unlike
// Edited, it trusts no size or time that the index claims.
func (x *Index) HasContentOf(name string) bool {
	at, found := x.search(name)
	return found && x.holds(x.entries[at])
}

// hasBytesOf is HasContentOf for a file of any size, and allows for no conversion.
func (x *Index) hasBytesOf(name string) bool {
	at, found := x.search(name)
	if !found {
		return false
	}
	file, err := os.OpenFile(filepath.Join(x.root, name), os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a FIFO by now
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	object := x.entries[at].object
	sum := newBlobHash(info.Size(), len(object))
	_, err = io.Copy(sum, file)
	return err == nil && string(sum.Sum(nil)) == object
}

func (x *Index) holds(e entry) bool {
	content, err := fsys.Read(filepath.Join(x.root, e.name), maxHashedSize)
	return err == nil && (isBlob(content, e.object) || isBlob(withoutReturns(content), e.object))
}
