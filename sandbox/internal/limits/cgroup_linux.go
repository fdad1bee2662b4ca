package limits

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

type controller string

const (
	pids   controller = "pids"
	memory controller = "memory"
)

// hierarchy is where cgroups are mounted, and what /proc/self/cgroup says.
type hierarchy struct{ root, membership string }

func ownHierarchy() hierarchy { return hierarchy{"/sys/fs/cgroup", read("/proc/self/cgroup")} }

// parentFor returns a cgroup in which this user may make a child with the
// controller, or "".
func (h hierarchy) parentFor(wanted controller) (dir string, legacy bool) {
	for line := range strings.Lines(h.membership) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		switch {
		case len(fields) != 3 || strings.Contains(fields[2], "/.."): // outside our cgroup namespace
		case fields[1] == string(wanted):
			if dir := filepath.Join(h.root, fields[1], fields[2]); canPopulate(dir) {
				return dir, true
			}
		case fields[1] == "":
			if dir := h.delegated(filepath.Join(h.root, fields[2]), wanted); dir != "" {
				return dir, false
			}
		}
	}
	return "", false
}

// delegated looks upwards from own, because in version 2 a cgroup that holds
// processes cannot pass a controller on. Root can write everywhere, so that
// proves no delegation: it never leaves its own cgroup, and that one's limits.
func (h hierarchy) delegated(own string, wanted controller) string {
	for dir := own; len(dir) >= len(h.root) && canPopulate(dir); dir = filepath.Dir(dir) {
		if slices.Contains(strings.Fields(read(dir+"/cgroup.subtree_control")), string(wanted)) {
			return dir
		}
		if isRoot() {
			break
		}
	}
	return ""
}

var isRoot = func() bool { return os.Geteuid() == 0 }

func canPopulate(dir string) bool {
	return unix.Access(dir, unix.W_OK) == nil && unix.Access(dir+"/cgroup.procs", unix.W_OK) == nil
}

// cgroup is a call's own, for one controller. In version 2 both may be the same folder.
type cgroup struct {
	dir        string
	controller controller
	legacy     bool
}

const namePrefix = "gsh-call-"

var made atomic.Int64

func newName() string {
	return namePrefix + strconv.Itoa(os.Getpid()) + "-" + strconv.FormatInt(made.Add(1), 10)
}

// makeCgroup returns nil where the system does not allow one.
func (h hierarchy) makeCgroup(name string, c controller, limit int64) *cgroup {
	parent, legacy := h.parentFor(c)
	if parent == "" {
		return nil
	}
	sweep(parent)
	group := &cgroup{filepath.Join(parent, name), c, legacy}
	err := os.Mkdir(group.dir, 0o755)
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil
	}
	if group.setLimit(strconv.FormatInt(limit, 10)) != nil {
		if err == nil {
			group.remove()
		}
		return nil
	}
	return group
}

func (g *cgroup) setLimit(limit string) error {
	write := func(name, value string) error { return os.WriteFile(filepath.Join(g.dir, name), []byte(value), 0o644) }
	if g.controller == pids {
		return write("pids.max", limit)
	}
	// Swap would stretch the cap. Its files exist only where it is accounted.
	if g.legacy {
		err := write("memory.limit_in_bytes", limit)
		_ = write("memory.memsw.limit_in_bytes", limit)
		return err
	}
	_ = write("memory.swap.max", "0")
	return write("memory.max", limit)
}

// fired reports whether the kernel has refused a fork or killed a process.
func (g *cgroup) fired() bool {
	switch {
	case g == nil:
		return false
	case g.controller == pids:
		return number(read(g.dir+"/pids.events"), "max") > 0
	case g.legacy:
		return number(read(g.dir+"/memory.oom_control"), "oom_kill") > 0
	}
	return number(read(g.dir+"/memory.events"), "oom_kill") > 0
}

// remove fails, harmlessly, while jobs still live in the cgroup.
func (g *cgroup) remove() {
	if g != nil {
		_ = unix.Rmdir(g.dir)
	}
}

// sweep removes the cgroups that jobs kept alive past their gsh.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if rest, ours := strings.CutPrefix(entry.Name(), namePrefix); ours {
			maker, _, _ := strings.Cut(rest, "-")
			if unix.Access("/proc/"+maker, unix.F_OK) != nil {
				_ = unix.Rmdir(filepath.Join(parent, entry.Name()))
			}
		}
	}
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// number returns the value on the line that starts with key, or 0.
func number(text, key string) int64 {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			if fields := strings.Fields(rest); len(fields) > 0 && (rest[0] == ' ' || rest[0] == '\t') {
				value, _ := strconv.ParseInt(fields[0], 10, 64)
				return value
			}
		}
	}
	return 0
}
