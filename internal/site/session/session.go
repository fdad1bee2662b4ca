// Package session remembers what holds across the calls of one agent run: its
// workspace, how many calls it made, the files it changed and what it was told.
//
// A session is a few files in the state folder, named after a hash of its id.
// They are only appended to or replaced, so calls need no lock.
package session

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gsh/internal/agent"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

const (
	// The main file is this header, the workspace's root, a NUL, and then one
	// byte for each call.
	header  = "gsh session 1\n"
	maxRoot = 4096
	maxIdle = 30 * 24 * time.Hour
)

// Variable names the session outright.
const Variable = "GSH_SESSION"

// ID identifies a session.
type ID struct {
	Text string
	// Declared is false when the id was only inferred from the parent process.
	Declared bool
}

// Identify returns the session of a call made with env.
func Identify(env environ.List) ID {
	for _, text := range [...]string{env.Get(Variable), agent.Detect(env).Session} {
		if text != "" {
			return ID{text, true}
		}
	}
	return ID{Text: processID(os.Getppid())}
}

// processID returns the id of the session whose calls are children of pid.
func processID(pid int) string {
	id := fmt.Sprint("pid-", pid)
	// The start time tells this process from an earlier one with its pid.
	stat, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat"))
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 19 {
		id += "-" + string(fields[19])
	}
	return id
}

// Session is one session's stored state. It is safe for concurrent use.
type Session struct {
	ID
	path  string
	marks marks
	files files
}

// Open returns a session without touching the disk.
func Open(stateDir string, id ID) *Session {
	sum := sha256.Sum256([]byte(id.Text))
	path := filepath.Join(stateDir, "sessions", hex.EncodeToString(sum[:12]))
	return &Session{ID: id, path: path, marks: marks{path: path + ".marks"}}
}

// Root returns the workspace of the session's first call, or "" before it.
func (s *Session) Root() (string, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return "", nil // no call yet, or the state folder is out of reach
	}
	defer file.Close()
	return readRoot(file)
}

func readRoot(file *os.File) (string, error) {
	start := make([]byte, len(header)+maxRoot+1)
	n, _ := file.ReadAt(start, 0)
	rest, known := strings.CutPrefix(string(start[:n]), header)
	root, _, whole := strings.Cut(rest, "\x00")
	if !known || !whole {
		return "", fmt.Errorf("%s is damaged or from a newer gsh; remove it to start the session afresh", file.Name())
	}
	return root, nil
}

// Begin ties the session to the workspace at root, unless it has one already.
func (s *Session) Begin(root string) error {
	if _, err := os.Stat(s.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.create(root)
}

// CountCall records a call in the workspace at root, and returns how many the
// session has made, this one included.
func (s *Session) CountCall(root string) (int, error) {
	file, err := os.OpenFile(s.path, os.O_RDWR|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.create(root); err == nil {
			file, err = os.OpenFile(s.path, os.O_RDWR|os.O_APPEND, 0)
		}
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	first, err := readRoot(file)
	if err != nil {
		return 0, err
	}
	if _, err := file.WriteString("."); err != nil {
		return 0, err
	}
	end, err := file.Seek(0, io.SeekCurrent)
	return int(end) - len(header) - len(first) - 1, err
}

func (s *Session) create(root string) error {
	// One new session in sixteen pays for the clean-up.
	if strings.HasSuffix(s.path, "0") {
		defer prune(filepath.Dir(s.path))
	}
	return fsys.CreateOnce(s.path, []byte(header+root+"\x00"))
}

func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// A name that starts with a dot is a file on its way into place.
		main, _, _ := strings.Cut(entry.Name(), ".")
		main = cmp.Or(main, entry.Name())
		if info, err := os.Stat(filepath.Join(dir, main)); err != nil || time.Since(info.ModTime()) > maxIdle {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // tried again next time
		}
	}
}

// Refused records a refusal, and returns how many times running it has come.
func (s *Session) Refused(key string) int {
	path, sum := s.path+".refused", markOf("refused", key)
	record, _ := os.ReadFile(path)
	if !bytes.HasPrefix(record, sum[:]) {
		record = sum[:]
	}
	record = append(record, '.')
	_ = os.WriteFile(path, record, 0o600) // at worst the firmer text comes later
	return len(record) - len(sum)
}

// Seen reports whether Once has been given a key.
func (s *Session) Seen(key string) bool { return s.marks.has(markOf("once", key)) }

// Once reports whether this is the first time that the session has seen key.
func (s *Session) Once(key string) bool {
	sum := markOf("once", key)
	if s.marks.has(sum) {
		return false
	}
	s.marks.add(sum)
	s.marks.flush()
	return true
}

// Hold keeps a note for the agent until it can be given one.
func (s *Session) Hold(note string) { appendTo(s.path+".notes", []byte(note)) }

// appendTo drops its errors, so it is only for what the session can do without.
func appendTo(path string, content []byte) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(content)
		file.Close()
	}
}

// Release returns the notes that are held, and forgets them.
func (s *Session) Release() string {
	notes, err := fsys.Read(s.path+".notes", fsys.SmallFile)
	if err != nil || os.Remove(s.path+".notes") != nil {
		return ""
	}
	return string(notes)
}
