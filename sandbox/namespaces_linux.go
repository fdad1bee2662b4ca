package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/spawn"
)

type namespacesBackend struct{}

// confine lays out a launch in two processes. The first joins the keeper's
// namespaces and builds the call's mounts, unseen from inside. Only its
// children are born into the pid namespace, so it forks the second, as the
// caller's child.
//
// Both borrow the caller's memory. No command can reach that through the
// second, which holds more capabilities than any command until its exec.
func (namespacesBackend) confine(l *launch) error {
	if l.Dir == "" { // joining a mount namespace moves a process to its root
		var err error
		if l.Dir, err = os.Getwd(); err != nil {
			return fmt.Errorf("the current directory is gone (%w)\n  fix: cd to one that exists", err)
		}
	}
	l.first = &spawn.Plan{ShareFiles: true}
	l.openMounts = enterCall(l.first, l.pidfd, l.sharedNamespaces)
	m := mounter{l.first}
	mounts := layOut(l.profile, hostSockets(l.profile, l.Lookahead.socketTable), l.layered, kindOnHost)
	l.veils = veilsOf(l.profile, mounts)
	l.lent = lentFiles(l.profile, l.descriptors())
	l.traces = m.build(mounts, l.lent, terminalOf(l.descriptors()), l.sharedNamespaces&unix.CLONE_NEWPID != 0)
	// Only the gate can lead on from a stand-in address.
	if l.profile.Gated && !l.profile.Network.Open {
		m.bind(resolverFile, "/etc/resolv.conf").Optional()
	}
	for _, shell := range l.profile.Shells {
		m.attach(m.detachedCopy(l.self, readOnly), shell)
	}
	dropCapabilities(l.first)
	l.first.Fork(spawn.Borrow|unix.CLONE_PARENT, &l.steps)

	const variable = "XDG_RUNTIME_DIR"
	env := environ.List(l.Env)
	l.Env = env.Without(func(name string) bool { return name == variable || name == "TMUX_TMPDIR" })
	l.Env = append(l.Env, variable+"="+runtimeDir, "TMUX_TMPDIR="+runtimeDir)
	harden(l)
	return nil
}

// enterCall joins init's namespaces and makes the call's mount namespace. The
// returned step leaves a descriptor for that in the caller's table.
func enterCall(plan *spawn.Plan, pidfd, shared int) *spawn.Step {
	const what = "join the sandbox"
	own := plan.Call(what, unix.SYS_OPENAT, workingDir(), spawn.Text("/proc/self/ns"), spawn.Int(unix.O_PATH|unix.O_CLOEXEC))
	plan.Call(what, unix.SYS_SETNS, spawn.Int(pidfd), spawn.Int(shared|unix.CLONE_NEWUSER|unix.CLONE_NEWNS))
	plan.Call("make a mount namespace", unix.SYS_UNSHARE, spawn.Int(unix.CLONE_NEWNS))
	mounts := plan.Call(what, unix.SYS_OPENAT, own.Result(), spawn.Text("mnt"), spawn.Int(unix.O_RDONLY|unix.O_CLOEXEC))
	plan.Call(what, unix.SYS_CLOSE, own.Result())
	plan.Call(what, unix.SYS_UNSHARE, spawn.Int(unix.CLONE_FILES))
	return mounts
}

// build turns a copy of init's mounts into the call's.
func (m mounter) build(l layout, lent []lentFile, terminal string, ownProc bool) []trace {
	// Everything of the host's is copied before anything is covered.
	copies := make([]*spawn.Step, len(l.mounts))
	for i, point := range l.mounts {
		switch {
		case point.layer != nil:
			copies[i] = m.detachedOverlay(*point.layer)
		case point.cache != "":
		case point.access == Writable:
			copies[i] = m.detachedCopy(point.path, noDevices)
		case point.access != Hidden:
			copies[i] = m.detachedCopy(point.path, readOnly)
		}
	}
	if terminal != "" {
		m.bind(terminal, staged(console)).Optional()
	}
	// A folder cannot be renamed while it is a mount point anywhere in the
	// namespace. These are covered by the copies, so files still move freely
	// in and out of them.
	for _, dir := range l.pins {
		m.bind(dir, dir).Ignore(unix.ENOENT)
	}
	m.installSystemFolders(l.writableRoot, ownProc)
	m.reopen(lent, false) // while everything is read-only, and nothing hidden
	masks, traces := m.makeMasks(l.mounts)
	for i, point := range l.mounts {
		switch {
		case copies[i] != nil:
			m.attach(copies[i], point.path)
		case point.cache != "":
			m.setAttributes(point.cache, 0, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NODEV, Attr_clr: unix.MOUNT_ATTR_RDONLY})
			moved := m.move(point.cache, point.path).Ignore(unix.ENOENT)
			m.unmount(point.cache).Unless(moved)
		default:
			m.mount("hide "+point.path, masks[point], point.path, "", unix.MS_BIND, "").Ignore(unix.ENOENT)
			if len(traces) > 0 && !point.traced && point.tracedNames == nil && strings.HasPrefix(masks[point], callFolder) {
				m.setAttributes(point.path, 0, readOnly).Ignore(unix.ENOENT)
			}
		}
	}
	if len(traces) > 0 {
		m.setAttributes(callFolder, 0, readOnly)
	}
	// Where it is staged, nothing hides a cache's secrets.
	for _, cache := range l.unusedCaches {
		m.unmount(cache)
	}
	m.reopen(lent, true)
	return traces
}

func (m mounter) installSystemFolders(writableRoot, ownProc bool) {
	m.move(stage, "/dev")
	if ownProc {
		m.move(stagedProc, "/proc")
	}
	everything := readOnly
	if writableRoot {
		everything = noDevices
	}
	everything.Propagation = unix.MS_PRIVATE // a mount that arrived later would be writable
	m.setAttributes("/", unix.AT_RECURSIVE, everything)
	m.setAttributes("/dev", unix.AT_RECURSIVE, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY, Attr_clr: unix.MOUNT_ATTR_NODEV})
	writable := unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}
	m.setAttributes(sharedMemory, 0, writable)
	m.setAttributes("/dev/pts", 0, writable).Optional()
	if ownProc || os.Geteuid() != 0 {
		m.setAttributes("/proc", 0, writable).Ignore(unix.EPERM)
	}
}

// makeMasks returns what to mount on each hidden path. Most need only a blank;
// the others are made in a tmpfs of the call's own.
func (m mounter) makeMasks(points []*mountPoint) (masks map[*mountPoint]string, traces []trace) {
	masks, made := map[*mountPoint]string{}, 0
	for _, point := range points {
		if below := point.below; below != nil && below.access == Hidden {
			root, inCall := masks[below]
			if !inCall {
				root = below.path
			}
			m.placeholder(root, root+strings.TrimPrefix(point.path, below.path), point.folder)
		}
		switch {
		case point.access != Hidden:
		case point.holed || point.traced || point.standIn != nil && !point.folder:
			if made++; made == 1 {
				m.mount("mount a tmpfs", "tmpfs", callFolder, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_STRICTATIME, "mode=755")
			}
			masks[point] = callFolder + "/" + strconv.Itoa(made)
			if point.holed {
				m.mkdir(masks[point], 0o755)
				m.writeFile(masks[point]+noticeName, hiddenNotice)
			} else if point.standIn != nil {
				m.writeFile(masks[point], point.standIn.Content)
			} else {
				m.touch(masks[point])
			}
			traces = append(traces, m.layTraces(point, masks[point])...)
		case point.folder:
			masks[point] = blankFolder
		default:
			masks[point] = blankFile
		}
	}
	if made > 0 && len(traces) == 0 {
		m.setAttributes(callFolder, 0, readOnly)
	}
	return masks, traces
}

// terminalOf returns the path of the terminal on a standard descriptor, or "".
func terminalOf(fds []int) string {
	for _, fd := range fds[:min(len(fds), 3)] {
		if _, err := unix.IoctlGetTermios(fd, unix.TCGETS); err == nil {
			path, _ := os.Readlink(fsys.OpenPath(fd))
			// One that was made in another sandbox has the name of a different terminal here.
			if !fsys.SameFile(path, fsys.OpenPath(fd)) {
				return ""
			}
			return path
		}
	}
	return ""
}

// rootKeeps are the capabilities that root keeps: those over files, without
// which tar fails and another user's checkout is unwritable, and SETFCAP,
// without which root cannot be mapped into a nested sandbox.
const rootKeeps = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID | 1<<unix.CAP_SETFCAP

// dropCapabilities empties the bounding set, so that exec grants nothing more.
func dropCapabilities(plan *spawn.Plan) {
	var kept uint64
	if os.Geteuid() == 0 {
		kept = rootKeeps
	}
	for capability := 0; ; capability++ {
		if capability > unix.CAP_LAST_CAP && unix.Prctl(unix.PR_CAPBSET_READ, uintptr(capability), 0, 0, 0) != nil {
			return
		}
		if kept>>capability&1 == 0 {
			plan.Call("drop capabilities", unix.SYS_PRCTL, spawn.Int(unix.PR_CAPBSET_DROP), spawn.Int(capability)).Ignore(unix.EINVAL)
		}
	}
}

func (namespacesBackend) gaps(p *Profile) (gaps []string) {
	gaps = append(gaps, cmp.Or(watchGap(), "a secret that you save or create during a call is hidden again within a moment, in which a program that watches the file can read it"))
	if hasGate(p) {
		gaps = append(gaps, "FIFOs, and host sockets that are not listed by path when a call starts, are guarded only against accidents, by the gate")
	} else {
		gaps = append(gaps, "without the gate, commands can create protected files that do not exist yet, reach FIFOs and new host sockets, "+
			"and on a terminal signal their caller's process group")
	}
	gaps = append(gaps, yamaGaps("3")...)
	if p.SharePids {
		gaps = append(gaps, "the host's processes can be seen and signalled: namespace_restrictions is off")
	}
	if p.Network.Open {
		gaps = append(gaps, "the network is open, and so are host sockets outside /run and the usual places: network_isolation is off")
	}
	if os.Geteuid() == 0 {
		gaps = append(gaps, "as root, commands can read every file that is not hidden, and leave set-user-ID files in writable folders")
	}
	return gaps
}
