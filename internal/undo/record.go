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
	magic         = "gsh undo "
	formatVersion = 2
	// fixedSize is the part of a record that precedes its two strings. Format 1 lacks its last four numbers.
	fixedSize, fixedSizeInFormat1 = 80, 48
	maxText                       = 1 << 16
)

type tag uint8

// No tag is zero: content is written before its record, so a hole means that
// the writer died there.
const (
	// began opens a journal. path: the session; target: the command; size: the
	// largest file summed; modified: when the call started; mode: its Kind; uid: an undo's OnEdits.
	began  tag = iota + 1
	before     // what path held before the call changed it
	moved      // path was renamed to target
	after      // what path held at the end, for the record at offset ref, where that changed something
	// sealed closes a journal. size: how many paths changed; sum: the bytes kept
	// beside it outside the bound; id.inode: within it; ref: its own offset.
	sealed
	void       // a change that failed after all
	exchanged  // path and target swapped names
	chmodded   // the mode that path had
	grown      // the size that path had, and the sum of its end, before it was appended to
	undoes     // path: an id that this undo takes back
	only       // path: one of those to which this undo is limited
	reborn     // the file id was made again, as the inode ref, born at size; sum: the content of both
	gitTouched // path: a gitKey; target: its value, which may be about to change
	gitChanged // path: a gitKey; target: its old value, a NUL and its new one
	remark     // target: something that undo cannot take back
	lastTag    = remark
)

// storage says where content is.
type storage uint8

const (
	nowhere storage = iota
	inline          // after its record
	linked          // beside the journal, as the very file that was removed
	cloned          // beside the journal, sharing the original's blocks
	inPlace         // in the workspace; never stored
)

type flags uint8

const (
	isShared flags = 1 << iota
	isSummed
	// byOthers: another process wrote the file during the call.
	byOthers
	// heldOpen: one of the call's jobs may go on writing the file.
	heldOpen
	// anyContent: the call changed only the file's name or mode.
	anyContent
	// fromBeyond and toBeyond: undo does not look after that end of a rename.
	fromBeyond
	toBeyond
	// unfinished, on an undo's seal: it has more to do.
	unfinished
)

type record struct {
	tag  tag
	path string
	state
	storage storage
	flags   flags
	// at is when it was written.
	at, ref int64
	// offset is where it starts in its journal, and end where its content does.
	offset, end int64
}

func (r *record) append(out []byte) []byte {
	bits := r.flags
	if r.shared {
		bits |= isShared
	}
	if r.summed {
		bits |= isSummed
	}
	out = append(out, byte(r.tag), byte(r.kind), byte(r.storage), byte(bits))
	for _, field := range [...]uint32{r.mode, r.uid, r.gid, uint32(len(r.path)), uint32(len(r.target))} {
		out = binary.LittleEndian.AppendUint32(out, field)
	}
	for _, field := range [...]int64{r.size, int64(r.sum), int64(r.id.inode), r.id.born, r.modified, r.at, r.ref} {
		out = binary.LittleEndian.AppendUint64(out, uint64(field))
	}
	return append(append(out, r.path...), r.target...)
}

func (r *record) length() int64 { return int64(fixedSize + len(r.path) + len(r.target)) }

// decode reads a record's fixed part, and returns the lengths of its strings.
func (r *record) decode(fixed []byte) (pathLength, targetLength int) {
	short := binary.LittleEndian.Uint32
	long := func(at int) int64 {
		if at >= len(fixed) {
			return 0
		}
		return int64(binary.LittleEndian.Uint64(fixed[at:]))
	}
	bits := flags(fixed[3])
	*r = record{tag: tag(fixed[0]), storage: storage(fixed[2]), flags: bits &^ (isShared | isSummed), at: long(64), ref: long(72), state: state{
		kind: kind(fixed[1]), shared: bits&isShared != 0, summed: bits&isSummed != 0,
		mode: short(fixed[4:]), uid: short(fixed[8:]), gid: short(fixed[12:]),
		size: long(24), sum: uint64(long(32)), id: identity{uint64(long(40)), long(48)}, modified: long(56),
	}}
	return int(short(fixed[16:])), int(short(fixed[20:]))
}

func rebirth(model, made identity) *record {
	return &record{tag: reborn, state: state{id: model, size: made.born}, ref: int64(made.inode)}
}

func (r *record) isMove() bool { return r.tag == moved || r.tag == exchanged }

// isChange reports whether the record stands before a change to files.
func (r *record) isChange() bool {
	return r.tag == before || r.tag == chmodded || r.tag == grown || r.isMove()
}

var errNotJournal = errors.New("it is not an undo journal")

// scan calls visit with each whole record in the first size bytes of a journal,
// until it returns false. The record is reused.
func scan(file *os.File, size int64, visit func(*record) bool) (format int, err error) {
	in := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), int(min(max(size/16, 4<<10), 64<<10)))
	line, err := in.ReadSlice('\n')
	if size == 0 {
		return formatVersion, nil // its writer has only just made it, or died then
	}
	number, ok := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), magic)
	if format, _ = strconv.Atoi(number); err != nil || !ok || format < 1 {
		return 0, errNotJournal
	} else if format > formatVersion {
		return 0, fmt.Errorf("a newer gsh wrote it, in format %d; this one reads format %d", format, formatVersion)
	}
	fixed := fixedSize
	if format == 1 {
		fixed = fixedSizeInFormat1
	}
	var r record
	for offset := int64(len(line)); readRecord(in, fixed, &r); {
		r.offset = offset
		offset += int64(fixed + len(r.path) + len(r.target))
		if r.end = offset; r.storage == inline {
			if r.size < 0 || r.size > size-offset {
				break
			}
			if offset += r.size; r.size <= int64(in.Buffered()) {
				_, _ = in.Discard(int(r.size))
			} else {
				in.Reset(io.NewSectionReader(file, offset, size-offset))
			}
		}
		if !visit(&r) {
			break
		}
	}
	return format, nil
}

func readRecord(in *bufio.Reader, fixed int, r *record) bool {
	head, err := in.Peek(fixed)
	if err != nil || head[0] == 0 || tag(head[0]) > lastTag || storage(head[2]) >= inPlace {
		return false
	}
	pathLength, targetLength := r.decode(head)
	if pathLength > maxText || targetLength > maxText {
		return false
	}
	_, _ = in.Discard(fixed)
	if text, err := in.Peek(pathLength + targetLength); err == nil {
		r.path, r.target = string(text[:pathLength]), string(text[pathLength:])
		_, _ = in.Discard(len(text))
		return true
	}
	text := make([]byte, pathLength+targetLength) // longer than the buffer
	if _, err := io.ReadFull(in, text); err != nil {
		return false
	}
	r.path, r.target = string(text[:pathLength]), string(text[pathLength:])
	return true
}

// upgrade turns the records of a journal in format 1 into today's. There the
// sum of a file that was too large is its time, an after record names no
// other, and an undo notes as absent a path that it is about to move.
func upgrade(records []record, started, ended int64) []record {
	var limit int64
	first, last, leaving := map[string]int{}, map[string]state{}, map[string]bool{}
	isUndo := false
	for i := range records {
		r := &records[i]
		r.at = started
		if r.summed = r.kind == regular && (r.storage == inline || r.tag == after && r.size <= limit); r.kind == regular && !r.summed {
			r.modified = int64(r.sum)
		}
		switch _, known := first[r.path]; {
		case r.tag == began:
			limit, isUndo = r.size, r.path != ""
		case r.tag == before && !known:
			first[r.path] = i
		case r.tag == moved:
			leaving[r.path] = true
		case r.tag == after:
			last[r.path] = r.state
		}
	}
	var upgraded, afters []record
	for i, r := range records {
		switch {
		case r.tag == moved:
			upgraded, afters = append(upgraded, r), append(afters, record{tag: after, state: state{kind: unknown}, path: r.target, ref: r.offset, at: ended})
		case r.tag != before || first[r.path] != i || isUndo && r.kind == absent && leaving[r.path]:
		default:
			upgraded = append(upgraded, r)
			if left, changed := last[r.path]; changed {
				afters = append(afters, record{tag: after, path: r.path, state: left, ref: r.offset, at: ended})
			}
		}
	}
	return append(upgraded, afters...)
}
