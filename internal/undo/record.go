//go:build unix

package undo

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

const (
	magic   = "gsh undo "
	version = 1
	// fixedSize is the part of a record that precedes its two strings.
	fixedSize = 48
	maxText   = 1 << 16
)

type tag uint8

// No tag is zero: content is written before its record, so a hole means that
// the writer died there.
const (
	began  tag = iota + 1 // path: the id that this undoes; target: the command; size: the largest file summed
	before                // what path held before the call first changed it
	moved                 // path, whose content was not saved, was renamed to target
	after                 // what path held at the end, where that differs
	sealed                // size: how many paths changed
)

type record struct {
	tag  tag
	path string
	state
	// stored is set when size bytes of content follow the record, at offset.
	stored bool
	offset int64
}

func (r record) append(out []byte) []byte {
	flag := func(set bool) byte {
		if set {
			return 1
		}
		return 0
	}
	out = append(out, byte(r.tag), byte(r.kind), flag(r.stored), flag(r.shared))
	for _, field := range [...]uint32{r.mode, r.uid, r.gid, uint32(len(r.path)), uint32(len(r.target))} {
		out = binary.LittleEndian.AppendUint32(out, field)
	}
	for _, field := range [...]uint64{uint64(r.size), r.sum, r.inode} {
		out = binary.LittleEndian.AppendUint64(out, field)
	}
	return append(append(out, r.path...), r.target...)
}

func (r record) length() int64 { return int64(fixedSize + len(r.path) + len(r.target)) }

var errNotJournal = errors.New("it is not an undo journal")

// scan calls visit with each whole record in the first size bytes of a
// journal.
func scan(file *os.File, size int64, visit func(record)) error {
	in := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 16<<10)
	line, err := in.ReadSlice('\n')
	if size == 0 {
		return nil // its writer has only just made it, or died then
	}
	number, ok := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), magic)
	if found, _ := strconv.Atoi(number); err != nil || !ok || found < version {
		return errNotJournal
	} else if found > version {
		return fmt.Errorf("a newer gsh wrote it, in format %d; this one reads format %d", found, version)
	}
	for offset := int64(len(line)); ; {
		r, ok := readRecord(in)
		if !ok {
			return nil
		}
		offset += r.length()
		if r.offset = offset; r.stored {
			if r.size < 0 || r.size > size-offset {
				return nil
			}
			if offset += r.size; r.size <= int64(in.Buffered()) {
				_, _ = in.Discard(int(r.size))
			} else {
				in.Reset(io.NewSectionReader(file, offset, size-offset))
			}
		}
		visit(r)
	}
}

func readRecord(in *bufio.Reader) (record, bool) {
	fixed, err := in.Peek(fixedSize)
	if err != nil || fixed[0] == 0 || tag(fixed[0]) > sealed {
		return record{}, false
	}
	short, long := binary.LittleEndian.Uint32, binary.LittleEndian.Uint64
	r := record{tag: tag(fixed[0]), stored: fixed[2] != 0, state: state{
		kind: kind(fixed[1]), shared: fixed[3] != 0, mode: short(fixed[4:]), uid: short(fixed[8:]), gid: short(fixed[12:]),
		size: int64(long(fixed[24:])), sum: long(fixed[32:]), inode: long(fixed[40:]),
	}}
	pathLength, targetLength := short(fixed[16:]), short(fixed[20:])
	if pathLength > maxText || targetLength > maxText {
		return record{}, false
	}
	_, _ = in.Discard(fixedSize)
	text := make([]byte, pathLength+targetLength)
	if _, err := io.ReadFull(in, text); err != nil {
		return record{}, false
	}
	r.path, r.target = string(text[:pathLength]), string(text[pathLength:])
	return r, true
}
