package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"gsh/internal/sys/fsys"
)

// Options say how much of a log is kept, and where else it goes.
type Options struct {
	// MaxSize is the size in bytes at which the log rotates; 0 means never.
	MaxSize int64
	// Backups is how many rotated files are kept.
	Backups int
	// Syslog is a local socket that also gets each record; empty for none. What
	// it misses is sent with a later append.
	Syslog string
	// Version and Policy go into the records that do not set them.
	Version, Policy string
}

// Log appends to one folder's log. It is safe for concurrent use, by any number
// of processes, and holds nothing open between appends.
type Log struct {
	dir     string
	options Options

	mutex sync.Mutex
	// lumberjack assumes that it is the only writer, and prunes in a goroutine
	// that dies with the process. So it is closed after each write, under the
	// lock, and has no limits of its own: Log decides when to rotate and prune.
	file      lumberjack.Logger
	syslogErr error
}

// Open returns the log in dir, creating the folder, private to the user, if need be.
func Open(dir string, options Options) (*Log, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, explain(err)
	}
	return &Log{dir: dir, options: options, file: lumberjack.Logger{Filename: filepath.Join(dir, logName), MaxSize: math.MaxInt32}}, nil
}

// Append redacts the records and adds them to the log, all of them or none.
// They are not synced to disk: they survive a kill, but maybe not a power cut.
func (l *Log) Append(records ...Record) error { return l.AppendBy(time.Time{}, records...) }

// AppendBy is like Append, but fails if another process still holds the log at
// the given time. The zero time means no limit.
func (l *Log) AppendBy(limit time.Time, records ...Record) error {
	if len(records) == 0 {
		return nil
	}
	now, clean := time.Now(), make([]Record, len(records))
	for i, r := range records {
		if r.Time.IsZero() {
			r.Time = now
		}
		for _, text := range [...]*string{&r.Command, &r.Original, &r.Part, &r.Reason, &r.Grant, &r.Prompt} {
			*text = Redact(*text)
		}
		clean[i] = r
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	written, err := l.appendLocked(clean, limit)
	if err != nil {
		return explain(err)
	}
	if l.options.Syslog != "" {
		l.syslogErr = l.sendToSyslog(written)
	}
	return nil
}

// SyslogError returns why the last append did not reach syslog, or nil. That
// does not fail the append, since the record is in the file.
func (l *Log) SyslogError() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.syslogErr
}

func (l *Log) appendLocked(records []Record, limit time.Time) ([]Entry, error) {
	lock, err := fsys.TakeLockBy(filepath.Join(l.dir, lockName), limit)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(l.dir, 0o700) == nil {
		lock, err = fsys.TakeLockBy(filepath.Join(l.dir, lockName), limit)
	}
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	headFile, err := openHead(l.dir, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	defer headFile.Close()
	h, repairs, err := l.findHead(headFile)
	if err != nil {
		return nil, err
	}

	lines, entries := make([]byte, 0, 1024), make([]Entry, 0, len(records))
	last := h.last
	for _, r := range append(repairs, records...) {
		start := len(lines)
		l.sign(&r, records[0].Workspace)
		lines, last = seal(appendBody(lines, &r, maxField), start, last)
		entries = append(entries, Entry{Record: r, Seq: last.seq, Line: lines[start:]})
	}
	if l.options.MaxSize > 0 && h.size > 0 && h.size+int64(len(lines)) > l.options.MaxSize {
		if err := l.rotate(&h, headFile); err != nil {
			return nil, err
		}
	}
	_, err = l.file.Write(lines)
	if err = errors.Join(err, l.file.Close()); err == nil {
		err = head{last: last, oldest: h.oldest, size: h.size + int64(len(lines))}.write(headFile)
	}
	if err != nil {
		// If this fails too, the next append drops the torn line.
		_ = os.Truncate(l.file.Filename, h.size)
	}
	return entries, err
}

// sign says where a record comes from, so that it can be told apart from other machines'.
func (l *Log) sign(r *Record, workspace string) {
	account, machine := identity()
	r.User, r.Machine = cmp.Or(r.User, account), cmp.Or(r.Machine, machine)
	r.Version, r.Policy = cmp.Or(r.Version, l.options.Version), cmp.Or(r.Policy, l.options.Policy)
	if r.Event == Repair {
		r.Workspace = workspace
	}
}

var identity = sync.OnceValues(func() (account, machine string) {
	machine, _ = os.Hostname() // then the field is left out
	if current, err := user.Current(); err == nil {
		return current.Username, machine
	}
	return strconv.Itoa(os.Getuid()), machine
})

// findHead returns the end of the chain, and records of whatever it had to mend.
func (l *Log) findHead(headFile *os.File) (head, []Record, error) {
	h, found, err := readHead(headFile)
	if err != nil {
		return head{}, nil, err
	}
	size := int64(0)
	switch info, err := os.Stat(l.file.Filename); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return head{}, nil, err
	case !info.Mode().IsRegular() || info.Mode()&0o200 == 0:
		// lumberjack would rotate it away, and hand its mode on to the next file.
		return head{}, nil, fmt.Errorf("%s is not a writable file", l.file.Filename)
	default:
		size = info.Size()
	}
	if found && size == h.size {
		return h, nil, nil
	}
	h, repairs, err := recoverHead(l.dir, h, found)
	if err == nil {
		err = h.write(headFile)
	}
	return h, repairs, err
}

func (l *Log) rotate(h *head, headFile *os.File) error {
	// Backups are named by the millisecond, and one would overwrite another.
	time.Sleep(time.Millisecond)
	if err := errors.Join(l.file.Rotate(), l.file.Close()); err != nil {
		return err
	}
	files, err := openSegments(l.dir)
	if err != nil {
		return err
	}
	files.close()
	expired := files[:max(len(files)-1-l.options.Backups, 0)]
	for _, file := range expired {
		h.oldest = max(h.oldest, file.last.seq+1)
	}
	// The head goes first, so that a kill leaves a spare file and not a missing one.
	h.size = 0
	if err := h.write(headFile); err != nil {
		return err
	}
	for _, file := range expired {
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	return nil
}

func explain(err error) error {
	fix := ""
	switch {
	case errors.Is(err, ErrNewerFormat):
	case errors.Is(err, fsys.ErrLockHeld):
		fix = "; end or continue the process that holds it, which may be a stopped gsh"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		fix = "; free some space on that disk"
	default:
		fix = "; make it writable, or point XDG_STATE_HOME at a folder that is"
	}
	return fmt.Errorf("cannot write the audit log: %w%s", err, fix)
}
