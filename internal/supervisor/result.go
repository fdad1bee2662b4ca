//go:build unix

package supervisor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/policy"
)

// resultReport is what `gsh --result FILE` writes. docs/programs.md describes it.
type resultReport struct {
	Version      int      `json:"version"`
	Call         string   `json:"call"`
	Session      string   `json:"session"`
	Status       int      `json:"status"`
	Decision     string   `json:"decision"`
	Rule         string   `json:"rule"`
	Request      string   `json:"request"`
	TimedOut     bool     `json:"timed_out"`
	Files        []string `json:"files"`
	MoreFiles    int      `json:"more_files"`
	Hosts        []string `json:"hosts"`
	BlockedHosts []string `json:"blocked_hosts"`
	Notes        []string `json:"notes"`
}

// result gathers a call's outcome for the program that started gsh. A nil result gathers nothing.
type result struct {
	file *os.File
	// folder holds the file, unless that is a pipe, a device or a link.
	folder *os.Root
	// log is read at the end, since granted programs have supervisors of their own.
	log *audit.Reader

	mu     sync.Mutex
	report resultReport
}

// openResult empties the file, so that a gsh which is killed leaves no earlier call's result.
func openResult(shell Shell) (*result, error) {
	path := shell.Result
	if path == "" {
		return nil, nil //nolint:nilnil // no result was asked for
	}
	if shell.prompts() {
		return nil, errors.New("--result describes one call; give -c COMMAND or a script")
	}
	file, err := createResult(path)
	r := &result{file: file, report: resultReport{
		Version: 1, Decision: policy.Deny.String(), Files: []string{}, Hosts: []string{}, BlockedHosts: []string{}, Notes: []string{},
	}}
	if info, _ := os.Lstat(path); err == nil && info != nil && info.Mode().IsRegular() {
		r.folder, err = os.OpenRoot(filepath.Dir(path))
	}
	if err != nil {
		return nil, fmt.Errorf("--result: cannot write %s: %w", path, fsys.Cause(err))
	}
	return r, nil
}

func createResult(path string) (*os.File, error) {
	number, isDescriptor := strings.CutPrefix(path, "/dev/fd/")
	fd, err := strconv.Atoi(number)
	if !isDescriptor || err != nil {
		// A FIFO with no reader would otherwise hold the call up for ever.
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NONBLOCK, 0o666)
	}
	// Node.js gives its children sockets, which cannot be opened by name.
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err != nil || flags&unix.O_ACCMODE == unix.O_RDONLY || !slices.Contains(wire.Inherited(), fd) {
		return nil, errors.New("that descriptor is not open for writing")
	}
	own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
	if fd > 2 {
		unix.CloseOnExec(fd) // or a background job would keep the caller waiting
	}
	return os.NewFile(uintptr(own), path), err
}

// follow notes where the log ends before the call.
func (r *result) follow(logDir string) {
	if r != nil {
		r.log = audit.NewReader(logDir)
		_ = r.log.Skip() // the call itself reports a log that cannot be used
	}
}

func (r *result) note(text string) {
	if r == nil || text == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Notes = append(r.report.Notes, strings.TrimSuffix(text, "\n"))
}

// end takes the record of the call's end, which may never reach the log.
func (r *result) end(record audit.Record) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	report := &r.report
	report.Call, report.Session, report.Decision = record.Call, record.Session, record.Verdict
	report.Rule, report.Request, report.TimedOut = record.Rule, record.Request, record.Rule == decide.TimeoutRule
}

func (r *resultReport) add(record audit.Record) {
	list := func(to *[]string, entry string) {
		if entry != "" && !slices.Contains(*to, entry) {
			*to = append(*to, entry)
		}
	}
	switch {
	case record.Event == audit.File && record.Op == "more":
		r.MoreFiles += record.Count
	case record.Event == audit.File && record.Op != "other":
		list(&r.Files, record.Path)
		list(&r.Files, record.To)
	case record.Event == audit.Connect:
		list(&r.Hosts, record.Host)
	case record.Refused():
		list(&r.BlockedHosts, record.Host)
		r.Rule, r.Request = cmp.Or(r.Rule, record.Rule), cmp.Or(r.Request, record.Request)
	}
}

// write is gsh's last act, so a failure can only be shown.
func (r *result) write(status int) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report.Status = status; r.log != nil {
		for entry, err := range r.log.Entries() {
			if err == nil && entry.Call == r.report.Call {
				r.report.add(entry.Record)
			}
		}
	}
	name, err := r.file.Name(), r.reclaim()
	if err == nil {
		encoder := json.NewEncoder(r.file)
		encoder.SetEscapeHTML(false)
		err = errors.Join(encoder.Encode(r.report), r.file.Close())
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "gsh: warning: %s\n", safetext.Line("--result: cannot write "+name+": "+err.Error()))
	}
}

// reclaim takes the file back from a command that has written, removed or replaced it.
func (r *result) reclaim() (err error) {
	if r.folder == nil {
		return nil
	}
	name := filepath.Base(r.file.Name())
	own, _ := r.file.Stat()
	if now, _ := r.folder.Lstat(name); os.SameFile(own, now) {
		return r.file.Truncate(0)
	}
	_ = r.folder.Remove(name) // creating it reports whatever is still in the way
	r.file, err = r.folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return err
}
