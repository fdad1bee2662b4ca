package sandbox

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/spawn"
)

const lateNotice = "# gsh hides this file from commands. It appeared after this command had started.\n"

func veilsOf(p *Profile, l layout) *veils {
	v := &veils{hidden: slices.Clone(p.Awaited), shown: p.ShownDotenvs, claims: p.Home.claims()}
	// Only the gate can tell a command's own new file from the user's.
	if p.Gated && len(p.Layers) == 0 {
		v.dotenvFolders = p.DotenvFolders
	}
	room := 512 << 10 // of the largest message that a keeper takes
	for _, point := range l.mounts {
		switch {
		case point.standIn != nil && len(point.standIn.Content) < room:
			v.standIns, room = append(v.standIns, *point.standIn), room-len(point.standIn.Content)
		case point.access == Hidden && p.Access(point.path) == Hidden:
			v.hidden = append(v.hidden, point.path)
		case point.access == Protected:
			v.protected = append(v.protected, point.path)
		}
	}
	return v
}

// watchGap says why the keeper could not learn of replaced files, or returns "".
func watchGap() string {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		return "a secret that is replaced or appears during a call can be read by that call: inotify is unavailable (" + err.Error() + ")"
	}
	unix.Close(fd)
	return ""
}

// veilKeeper watches the folders around veiled paths, and mounts again what has lost its mount.
type veilKeeper struct {
	mutex sync.Mutex
	// events is an inotify descriptor, or 0 until one is needed.
	events  int
	folders map[int32][]string
	calls   map[*keptCall]*veiledCall
}

type veiledCall struct {
	veils
	user, mounts int
	// root leads into the call's view of the files.
	root int
}

// keep starts on a call, and catches up with what has happened since its start.
func (w *veilKeeper) keep(k *keeper, call *keptCall, v veils) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if k.spaces == nil || call.mounts == noFD || w.calls[call] != nil || !w.open() {
		return
	}
	c := &veiledCall{veils: v, user: k.spaces.user, mounts: call.mounts}
	plan := c.enter()
	plan.ShareFiles = true
	opened := plan.Call("open the root", unix.SYS_OPENAT, workingDir(), spawn.Text("/"), spawn.Int(unix.O_PATH|unix.O_CLOEXEC))
	if _, err := plan.Run(); err != nil {
		return // the sandbox has ended
	}
	c.root, _ = opened.Value()
	w.calls[call] = c
	w.catchUp(c)
}

func (w *veilKeeper) forget(call *keptCall) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if c := w.calls[call]; c != nil {
		unix.Close(c.root)
		delete(w.calls, call)
	}
}

func (w *veilKeeper) open() bool {
	if w.events == 0 {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC)
		if err != nil {
			return false // gsh sandbox says so
		}
		w.events, w.folders, w.calls = fd, map[int32][]string{}, map[*keptCall]*veiledCall{}
		go w.listen()
	}
	return true
}

func (w *veilKeeper) catchUp(c *veiledCall) {
	w.restoreBelow(c, "/")
	const recent = time.Minute // the profile is at most this old
	for _, dir := range c.dotenvFolders {
		if time.Since(time.Unix(0, fsys.ChangeTime(dir))) < recent {
			names, _ := fsys.List(dir, -1)
			for _, name := range names {
				c.hideIfNewDotenv(dir, name)
			}
		}
	}
}

// restoreBelow watches first and looks afterwards, so that nothing falls in between.
func (w *veilKeeper) restoreBelow(c *veiledCall, top string) {
	watched := map[string]bool{}
	mayExist := func(path string) bool { return fsys.Within(path, top) && w.watch(filepath.Dir(path), watched) }
	for _, standIn := range c.standIns {
		if mayExist(standIn.Path) {
			c.hide(standIn.Path, standIn.Content)
		}
	}
	for _, path := range c.hidden {
		if mayExist(path) {
			c.hide(path, "")
		}
	}
	for _, path := range c.protected {
		if mayExist(path) {
			c.protect(path)
		}
	}
	for _, dir := range c.dotenvFolders {
		mayExist(dir + "/.env")
	}
}

// watch asks for the new entries of dir and of the folders above it, and reports whether dir exists.
func (w *veilKeeper) watch(dir string, done map[string]bool) bool {
	exists, known := done[dir]
	if known {
		return exists
	}
	if exists = dir == "/" || w.watch(filepath.Dir(dir), done); exists && dir != "/" {
		id, err := unix.InotifyAddWatch(w.events, dir, unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_ONLYDIR)
		if err == nil && !slices.Contains(w.folders[int32(id)], dir) {
			w.folders[int32(id)] = append(w.folders[int32(id)], dir)
		}
		exists = !os.IsNotExist(err)
	}
	done[dir] = exists
	return exists
}

func (w *veilKeeper) listen() {
	buffer := make([]byte, 16<<10)
	for {
		n, err := unix.Read(w.events, buffer)
		if err != nil && err != unix.EINTR { //nolint:errorlint // a bare errno
			return
		}
		w.mutex.Lock()
		for events := buffer[:max(n, 0)]; len(events) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			w.react(id, mask, string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
			events = events[end:]
		}
		w.mutex.Unlock()
	}
}

func (w *veilKeeper) react(id int32, mask uint32, name string) {
	if mask&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
	for _, c := range w.calls {
		if mask&unix.IN_Q_OVERFLOW != 0 {
			w.catchUp(c)
		}
		for _, dir := range w.folders[id] {
			w.restoreBelow(c, dir+"/"+name)
			c.hideIfNewDotenv(dir, name)
		}
	}
}

func (c *veiledCall) hideIfNewDotenv(dir, name string) {
	path := dir + "/" + name
	if !sensitive.IsEnvFile(name) || !slices.Contains(c.dotenvFolders, dir) || slices.Contains(c.shown, path) {
		return
	}
	switch exposed, folder := c.look(path); {
	case !exposed || folder:
	case isClaimed(c.claims, path):
		c.shown = append(c.shown, path)
	default:
		c.hide(path, lateNotice)
	}
}

// look reports whether the call sees something at path that no mount covers.
func (c *veiledCall) look(path string) (exposed, folder bool) {
	fd, err := unix.Openat2(c.root, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT})
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	var stat unix.Statx_t
	err = unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE, &stat)
	return err == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0, stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

func (c *veiledCall) enter() *spawn.Plan {
	plan := new(spawn.Plan)
	plan.Call("join the sandbox", unix.SYS_SETNS, spawn.Int(c.user), spawn.Int(unix.CLONE_NEWUSER))
	plan.Call("join the call", unix.SYS_SETNS, spawn.Int(c.mounts), spawn.Int(unix.CLONE_NEWNS))
	return plan
}

func (c *veiledCall) hide(path, content string) {
	exposed, folder := c.look(path)
	if !exposed {
		return
	}
	m := mounter{c.enter()}
	switch {
	case folder:
		m.bind(blankFolder, path)
	case content == "":
		m.bind(blankFile, path)
	default:
		const mask = callFolder + "/late"
		m.tmpfs(callFolder, "mode=755")
		m.writeFile(mask, content)
		m.setAttributes(callFolder, 0, readOnly)
		m.bind(mask, path).Optional()
		m.unmount(callFolder)
	}
	_, _ = m.Run() // if the file has gone again, its next coming is another event
}

func (c *veiledCall) protect(path string) {
	if exposed, _ := c.look(path); exposed {
		m := mounter{c.enter()}
		m.attach(m.detachedCopy(path, readOnly), path)
		_, _ = m.Run() // as in hide
	}
}
