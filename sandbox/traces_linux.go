package sandbox

import (
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/spawn"
)

// The gate does not see reads. But the masks of traced paths lie in the call's
// own tmpfs, where reading a file or following a link sets its access time.

// deadEnd is where the link that stands for a traced file in a hidden folder leads.
const deadEnd = supplies + "/hidden-by-gsh"

// markTraced gives the traced paths masks of their own. Those are left writable,
// or they would keep no access time, so only the gate refuses writes to them.
func (l layout) markTraced(p *Profile) {
	if !p.Gated {
		return
	}
	for _, path := range p.Traced {
		for _, point := range l.mounts {
			switch {
			case point.access != Hidden:
			case point.path == path && !point.folder:
				point.traced = true
			case point.path == filepath.Dir(path) && p.Access(path) == Hidden:
				point.holed, point.tracedNames = true, append(point.tracedNames, filepath.Base(path))
			}
		}
	}
}

// layTraces makes a mount point's mask look as if it had never been read.
func (m mounter) layTraces(point *mountPoint, mask string) (traces []trace) {
	if point.traced {
		traces = append(traces, trace{mask, point.path})
	}
	for _, name := range point.tracedNames {
		m.symlink(deadEnd, mask+"/"+name)
		traces = append(traces, trace{mask + "/" + name, point.path + "/" + name})
	}
	never := &[2]unix.Timespec{{}, {Nsec: unix.UTIME_OMIT}}
	for _, t := range traces {
		m.Call("create "+t.path, unix.SYS_UTIMENSAT, workingDir(), spawn.Text(t.mask), spawn.Pointer(never), spawn.Int(unix.AT_SYMLINK_NOFOLLOW))
	}
	return traces
}

// Sought returns the profile's Traced paths that the call has tried to read
// since a time. Only the namespaces backend can tell, and only before Release.
func (p *Process) Sought(since time.Time) (paths []string) {
	p.treeLock.RLock()
	defer p.treeLock.RUnlock()
	if len(p.traces) == 0 || p.mounts == noFD {
		return nil
	}
	const getOwner = 0xb701 // NS_GET_USERNS
	owner, err := unix.IoctlRetInt(p.mounts, getOwner)
	if err != nil {
		return nil
	}
	defer unix.Close(owner)
	const what = "look at the masks"
	plan := &spawn.Plan{ShareFiles: true}
	plan.Call(what, unix.SYS_SETNS, spawn.Int(owner), spawn.Int(unix.CLONE_NEWUSER))
	plan.Call(what, unix.SYS_SETNS, spawn.Int(p.mounts), spawn.Int(unix.CLONE_NEWNS))
	opened := plan.Call(what, unix.SYS_OPENAT, workingDir(), spawn.Text(callFolder), spawn.Int(unix.O_PATH|unix.O_CLOEXEC))
	if _, err := plan.Run(); err != nil {
		return nil
	}
	masks, _ := opened.Value()
	defer unix.Close(masks)
	const tick = 10 * time.Millisecond // of the clock that stamps files
	for _, t := range p.traces {
		var stat unix.Stat_t
		err := unix.Fstatat(masks, strings.TrimPrefix(t.mask, callFolder+"/"), &stat, unix.AT_SYMLINK_NOFOLLOW)
		if err == nil && time.Unix(stat.Atim.Unix()).After(since.Add(-tick)) {
			paths = append(paths, t.path)
		}
	}
	return paths
}
