package limits

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// headroom is how far above the cap the kernel's limit on tasks lies. It is for
// the threads of gsh's own shell, which are not the user's to count.
const headroom = 32

// Enforcer holds one call to its caps. The kernel does that through a cgroup
// where the user may make one. Elsewhere RLIMIT_NPROC stops a runaway, and
// Exceeded measures the call's processes.
type Enforcer struct {
	caps         Caps
	pids, memory *cgroup
}

// New makes the call's cgroups, if it can.
func New(caps Caps) *Enforcer { return newEnforcer(caps, ownHierarchy()) }

func newEnforcer(caps Caps, h hierarchy) *Enforcer {
	e, name := &Enforcer{caps: caps}, newName()
	if caps.Processes > 0 {
		e.pids = h.makeCgroup(name, pids, int64(caps.Processes)+headroom)
	}
	if caps.Memory > 0 {
		e.memory = h.makeCgroup(name, memory, caps.Memory)
	}
	return e
}

// JoinFiles returns the files to which the call's first process must write "0".
func (e *Enforcer) JoinFiles() (paths []string) {
	for _, group := range []*cgroup{e.pids, e.memory} {
		if group != nil {
			paths = append(paths, filepath.Join(group.dir, "cgroup.procs"))
		}
	}
	return slices.Compact(paths)
}

// TaskLimit returns the call's RLIMIT_NPROC, or nil when it needs none. That
// limit counts the user's other tasks too, so it lies above those.
func (e *Enforcer) TaskLimit() *unix.Rlimit {
	var current unix.Rlimit
	if e.caps.Processes == 0 || e.pids != nil || isRoot() || unix.Getrlimit(unix.RLIMIT_NPROC, &current) != nil {
		return nil
	}
	tasks := int64(e.caps.Processes) + headroom
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if status := statusOf(pid); number(status, "Uid:") == int64(os.Getuid()) {
				tasks += number(status, "Threads:")
			}
		}
	}
	limit := min(uint64(tasks), current.Cur)
	return &unix.Rlimit{Cur: limit, Max: limit}
}

func statusOf(pid int) string { return read(fsys.ProcPath(pid, "status")) }

// Exceeded returns the message for a cap that the call has passed, or "". The
// caller then ends the call. first is its first process, which counts as one task.
func (e *Enforcer) Exceeded(first int, members []int) string {
	var tasks, resident int64
	for _, pid := range members {
		status := statusOf(pid)
		if pid == first {
			tasks++
		} else {
			tasks += number(status, "Threads:")
		}
		resident += (number(status, "RssAnon:") + number(status, "RssShmem:") + number(status, "VmSwap:")) << 10
	}
	switch {
	case e.pids.fired(), e.caps.Processes > 0 && tasks > int64(e.caps.Processes):
		return e.caps.tooManyProcesses()
	case e.memory.fired(), e.memory == nil && e.caps.Memory > 0 && resident > e.caps.Memory && proportional(members) > e.caps.Memory:
		return e.caps.tooMuchMemory()
	}
	return ""
}

// proportional counts memory that forks share only once. It is slow to measure.
func proportional(members []int) (bytes int64) {
	for _, pid := range members {
		rollup := read(fsys.ProcPath(pid, "smaps_rollup"))
		kibibytes := number(rollup, "Pss_Anon:") + number(rollup, "Pss_Shmem:") + number(rollup, "SwapPss:")
		if rollup == "" {
			kibibytes = number(statusOf(pid), "RssAnon:")
		}
		bytes += kibibytes << 10
	}
	return bytes
}

// Close ends the call's measuring. Its remaining jobs stay in their cgroups;
// without one, each gets the cap on memory as its own RLIMIT_DATA.
func (e *Enforcer) Close(jobs []int) {
	if e.caps.Memory > 0 && e.memory == nil {
		for _, pid := range jobs {
			// This fails for a job that has ended, or whose limit is lower already.
			_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: uint64(e.caps.Memory), Max: uint64(e.caps.Memory)}, nil)
		}
	}
	e.pids.remove()
	e.memory.remove()
}

// Gaps says where the kernel does not hold the caps.
func (e *Enforcer) Gaps() (gaps []string) {
	const measured = "no cgroup is delegated, so gsh measures a running call and ends it when it is over"
	if e.caps.Processes > 0 && e.pids == nil && isRoot() {
		gaps = append(gaps, "max_processes can be overshot, and does not bind jobs that outlive their call: "+measured)
	} else if e.caps.Processes > 0 && e.pids == nil {
		gaps = append(gaps, "max_processes rests on RLIMIT_NPROC, which also counts the user's other processes: no cgroup is delegated")
	}
	if e.caps.Memory > 0 && e.memory == nil {
		gaps = append(gaps, "max_memory can be overshot, and binds jobs that outlive their call only one by one: "+measured)
	}
	return gaps
}
