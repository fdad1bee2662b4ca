package gate

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gsh/internal/sys/fsys"
)

// maxAncestors bounds the climb through a runaway recursion.
const maxAncestors = 64

func (p Process) file(name string) string { return fsys.ProcPath(int(p), name) }

func (p Process) descriptor(fd int) string { return p.file("fd/" + strconv.Itoa(fd)) }

// View returns a name for the absolute path as the process's own mounts show it.
func (p Process) View(path string) string { return p.file("root") + path }

// Dir returns the working directory, or "" when the process has gone.
func (p Process) Dir() string {
	dir, _ := os.Readlink(p.file("cwd"))
	return dir
}

// Program returns the path of the running executable.
func (p Process) Program() string {
	program, _ := os.Readlink(p.file("exe"))
	return strings.TrimSuffix(program, " (deleted)")
}

var ownProgram = sync.OnceValues(func() (os.FileInfo, error) { return os.Stat("/proc/self/exe") })

// RunsOwnProgram reports whether p runs the same executable as the listener.
func (p Process) RunsOwnProgram() bool {
	own, err := ownProgram()
	if err != nil {
		return false
	}
	other, err := os.Stat(p.file("exe"))
	return err == nil && os.SameFile(own, other)
}

// Stream returns what a descriptor is open on: a path, or text such as "pipe:[7]".
func (p Process) Stream(fd int) string {
	target, _ := os.Readlink(p.descriptor(fd))
	return target
}

// OpenFiles returns what each of the process's descriptors is open on.
func (p Process) OpenFiles() []string {
	entries, _ := os.ReadDir(p.file("fd"))
	var targets []string
	for _, entry := range entries {
		if target, err := os.Readlink(p.file("fd/" + entry.Name())); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

// Holds reports whether a descriptor of the process is open on a file.
func (p Process) Holds(fd int, file *os.File) bool {
	theirs, err := os.Stat(p.descriptor(fd))
	ours, err2 := file.Stat()
	return err == nil && err2 == nil && os.SameFile(theirs, ours)
}

// Umask returns the permissions that the process's new files lack.
func (p Process) Umask() os.FileMode {
	text, _ := os.ReadFile(p.file("status"))
	_, rest, _ := strings.Cut(string(text), "\nUmask:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	mask, _ := strconv.ParseUint(digits, 8, 32)
	return os.FileMode(mask)
}

// Args returns the running program's arguments.
func (p Process) Args() []string {
	line, _ := os.ReadFile(p.file("cmdline"))
	if len(line) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
}

// Chain returns the arguments of p and of its ancestors behind the gate,
// outermost first. A fork that has not yet run anything else counts once, and
// processes that run the listener's own program are left out.
func (p Process) Chain() [][]string {
	var chain [][]string
	self := Process(os.Getpid())
	outside := self.status().filters
	for range maxAncestors {
		status := p.status()
		// Orphans are adopted by processes that are not behind the gate.
		if p == self || status.parent == 0 || status.filters >= 0 && status.filters <= outside {
			break
		}
		if args := p.Args(); args != nil && !p.RunsOwnProgram() && (chain == nil || !slices.Equal(args, chain[len(chain)-1])) {
			chain = append(chain, args)
		}
		p = status.parent
	}
	slices.Reverse(chain)
	return chain
}

type status struct {
	parent  Process
	leader  Process // the first thread
	filters int     // seccomp filters; -1 before Linux 5.9
}

func (p Process) status() status {
	found := status{filters: -1}
	text, _ := os.ReadFile(p.file("status"))
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, ":")
		number, _ := strconv.Atoi(strings.TrimSpace(value))
		switch key {
		case "Tgid":
			found.leader = Process(number)
		case "PPid":
			found.parent = Process(number)
		case "Seccomp_filters":
			found.filters = number
		}
	}
	return found
}
