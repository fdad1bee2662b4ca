package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// layout is the least set of mounts that gives a profile its effect.
type layout struct {
	// writableRoot is set when the host's mounts stay writable.
	writableRoot bool
	// mounts has parents before children.
	mounts []*mountPoint
	// pins are folders that commands could otherwise rename, to take a protected
	// or hidden path away from under its name or to put a link in its place.
	pins []string
	// unusedCaches are the staged ones that no mount takes.
	unusedCaches []string
}

type mountPoint struct {
	path   string
	access Access
	folder bool
	// standIn and layer refine Hidden and Writable.
	standIn *StandIn
	layer   *Layer
	// cache refines Writable too: it is where init has staged the mount.
	cache string
	// below is the mount that this one lies in; nil for the host's.
	below *mountPoint
	// holed is set on a hidden folder that has mounts in it.
	holed bool
	// traced is set on a hidden file, and tracedNames in a hidden folder, whose reading leaves a trace.
	traced      bool
	tracedNames []string
}

// kindOf says whether a path exists, and whether it is a folder.
type kindOf func(path string) (exists, folder bool)

func kindOnHost(path string) (exists, folder bool) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return err == nil, stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

const sharedMemory = "/dev/shm"

func layOut(p *Profile, hostSockets, caches []string, kind kindOf) layout {
	// Our own /dev/shm hides the host's.
	shm := &mountPoint{path: sharedMemory, access: Hidden, folder: true}
	var l layout
	for _, path := range caches {
		l.unusedCaches = append(l.unusedCaches, stagedCache(path))
	}
	previous := ""
	for _, m := range wishes(p, hostSockets, caches) {
		if m.path == previous || m.path == sharedMemory || isSystemFolder(m.path) {
			continue
		}
		previous = m.path
		if m.path == "/" {
			l.writableRoot = m.access == Writable
			continue
		}
		around, top := ReadOnly, "/"
		if l.writableRoot {
			around = Writable
		}
		if fsys.Within(m.path, sharedMemory) {
			m.below = shm
		}
		for _, earlier := range l.mounts {
			if fsys.Within(m.path, earlier.path) {
				m.below = earlier
			}
		}
		if m.below != nil {
			around, top = m.below.access, m.below.path
		}
		// What is writable in a cache must reach the host, not the cache's layer.
		needed := m.changes(around) || m.below != nil && m.below.cache != ""
		if m.cache != "" {
			if needed = around == ReadOnly && !fsys.WithinAny(m.path, p.Hidden); !needed {
				continue
			}
		}
		if !needed && (m.access != Writable || around != Writable) {
			continue
		}
		var exists bool
		if exists, m.folder = kind(m.path); !exists {
			continue
		}
		if around == Writable && (m.below == nil || m.below.cache == "") && !slices.Contains(p.Movable, m.path) {
			l.pin(filepath.Dir(m.path), top)
		}
		if !needed {
			if m.folder {
				l.pin(m.path, top)
			}
			continue
		}
		if around == Hidden {
			m.below.holed = true
		}
		l.mounts = append(l.mounts, m)
		l.unusedCaches = slices.DeleteFunc(l.unusedCaches, func(cache string) bool { return cache == m.cache })
	}
	l.markTraced(p)
	return l
}

// wishes lists the profile's paths, parents first, and for one path the
// strictest first.
func wishes(p *Profile, hostSockets, caches []string) []*mountPoint {
	var all []*mountPoint
	add := func(access Access, paths []string) {
		for _, path := range paths {
			all = append(all, &mountPoint{path: path, access: access})
		}
	}
	for i := range p.StandIns {
		all = append(all, &mountPoint{path: p.StandIns[i].Path, access: Hidden, standIn: &p.StandIns[i]})
	}
	add(Hidden, p.Hidden)
	add(Hidden, hostSockets)
	add(Hidden, p.SocketPlaces)
	add(Protected, p.Protected)
	add(ReadOnly, p.Readable)
	for _, socket := range p.Sockets {
		if fsys.WithinAny(socket, p.SocketPlaces) && p.Access(socket) == ReadOnly {
			all = append(all, &mountPoint{path: socket, access: ReadOnly})
		}
	}
	if len(p.Layers) == 0 {
		add(Writable, p.Writable)
	}
	for i := range p.Layers {
		all = append(all, &mountPoint{path: p.Layers[i].Path, access: Writable, layer: &p.Layers[i]})
	}
	for _, path := range caches {
		all = append(all, &mountPoint{path: path, access: Writable, cache: stagedCache(path)})
	}
	slices.SortStableFunc(all, func(a, b *mountPoint) int { return cmp.Compare(a.path, b.path) })
	return all
}

// changes reports whether the mount makes a difference where it lies.
func (m *mountPoint) changes(around Access) bool {
	switch m.access {
	case Hidden:
		return around != Hidden
	case Protected, ReadOnly:
		return around == Writable || around == Hidden
	}
	return around != Writable || m.layer != nil
}

func isSystemFolder(path string) bool {
	return fsys.Within(path, "/proc") || fsys.Within(path, "/dev") && !fsys.Within(path, sharedMemory)
}

// pin adds dir and its parents below top.
func (l *layout) pin(dir, top string) {
	if len(dir) > len(top) && !slices.Contains(l.pins, dir) {
		l.pin(filepath.Dir(dir), top)
		l.pins = append(l.pins, dir)
	}
}

// hostSockets returns the socket files that programs outside are listening on,
// apart from those that the profile hides anyway or allows. A read-only mount
// and a network namespace would both let a command connect to them.
func hostSockets(p *Profile, table func() []byte) (paths []string) {
	if p.Network.Open {
		return nil // the table would also hold the sockets that earlier calls made
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(table())) {
		start := strings.Index(line, " /")
		if start < 0 {
			continue
		}
		path := strings.TrimSuffix(line[start+1:], "\n")
		if seen[path] || p.Access(path) == Hidden || covered(p, path) {
			continue
		}
		seen[path] = true
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
			continue
		}
		path = fsys.RealPath(path)
		if !fsys.WithinAny(path, p.Sockets) {
			paths = append(paths, path)
		}
	}
	return paths
}

// covered reports whether one of the profile's SocketPlaces hides a path.
func covered(p *Profile, path string) bool {
	return slices.ContainsFunc(p.SocketPlaces, func(place string) bool {
		reopens := func(dir string) bool { return fsys.Within(dir, place) && fsys.Within(path, dir) }
		return fsys.Within(path, place) && !slices.ContainsFunc(p.Writable, reopens) && !slices.ContainsFunc(p.Readable, reopens)
	})
}
