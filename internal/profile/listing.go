package profile

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

// maxListed is the size of folder at which asking for names one by one is cheaper.
const maxListed = 400

// listings remembers folders' contents, since most of the names that a profile
// looks for are not there.
type listings map[string]listing

type listing struct {
	names    []string
	complete bool
	// targets holds the real paths of the entries that have been resolved.
	targets map[string]string
}

func (l listings) of(dir string) listing {
	found, known := l[dir]
	if !known {
		found.names, found.complete = fsys.List(dir, maxListed)
		l[dir] = found
	}
	return found
}

// mayHold is false only when dir certainly has no such entry.
func (l listings) mayHold(dir, name string) bool {
	// macOS usually ignores case, which a listing does not.
	if runtime.GOOS != "linux" {
		return true
	}
	found := l.of(dir)
	return !found.complete || slices.Contains(found.names, name)
}

// entry is something that exists.
type entry struct {
	// path is real but for its last element, and target wholly.
	path, target string
}

// find looks for a relative path, written with slashes, below a real folder.
func (l listings) find(dir, relative string) (found entry, exists bool) {
	for folder, rest := dir, relative; ; {
		name, below, deeper := strings.Cut(rest, "/")
		if !l.mayHold(folder, name) {
			return entry{}, false
		}
		// Only these folders are asked for enough names to pay for a listing.
		if !deeper || name != ".config" && name != ".local" && name != "share" {
			return findBelow(dir, relative)
		}
		folder, rest = folder+"/"+name, below
	}
}

// whereabouts returns the real path that a missing file would have.
func (l listings) whereabouts(dir, relative string) string {
	first, rest, below := strings.Cut(relative, "/")
	if !below || !l.mayHold(dir, first) {
		return dir + "/" + relative
	}
	found := l.of(dir)
	if found.targets == nil {
		found.targets = map[string]string{}
		l[dir] = found
	}
	if found.targets[first] == "" {
		found.targets[first] = fsys.RealPath(filepath.Join(dir, first))
	}
	return found.targets[first] + "/" + rest
}

func findBelow(dir, relative string) (found entry, exists bool) {
	found.target = dir
	for name := range strings.SplitSeq(relative, "/") {
		found.path = filepath.Join(found.target, name)
		info, err := os.Lstat(found.path)
		if err != nil {
			return entry{}, false
		}
		if found.target = found.path; info.Mode()&fs.ModeSymlink != 0 {
			found.target = fsys.Destination(found.path)
		}
	}
	return found, true
}

// withRealParent resolves all of an absolute path but its last element.
func withRealParent(path string) string {
	return filepath.Join(fsys.RealPath(filepath.Dir(path)), filepath.Base(path))
}

func addOnce(list *[]string, path string) {
	if !slices.Contains(*list, path) {
		*list = append(*list, path)
	}
}
