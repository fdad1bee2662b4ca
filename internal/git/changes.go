package git

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"gsh/internal/sys/fsys"
)

// Edited returns the tracked files that keep selects and whose content differs
// from the index. Like all names here they are relative to the root.
func (r Repo) Edited(keep func(name string) bool) ([]string, error) {
	index, err := r.Index()
	if err != nil {
		return nil, err
	}
	var selected []entry
	for _, e := range index.entries {
		if keep(e.name) {
			selected = append(selected, e)
		}
	}
	// As git does, it looks at many files side by side.
	const share = 500
	var looking sync.WaitGroup
	for part := range slices.Chunk(selected, max(share, len(selected)/runtime.NumCPU()+1)) {
		looking.Go(func() {
			for i, e := range part {
				if !index.differs(e) {
					part[i].name = ""
				}
			}
		})
	}
	looking.Wait()
	var names []string
	for _, e := range selected {
		if e.name != "" {
			names = append(names, e.name)
		}
	}
	return slices.Compact(names), nil
}

// HoldsOnlyTracked reports whether every file at or below the names is tracked.
// That takes a fraction of the time that git needs to list the others.
func (r Repo) HoldsOnlyTracked(names []string) bool {
	index, err := r.Index()
	var isTracked func(name string) bool
	isTracked = func(name string) bool {
		if at, found := index.search(name); found {
			return index.entries[at].mode&typeMask != typeSubmodule
		}
		inside, complete := fsys.List(filepath.Join(r.Root, name), -1)
		return complete && index.Tracks(name) && !slices.ContainsFunc(inside, func(child string) bool { return !isTracked(name + "/" + child) })
	}
	return err == nil && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !isTracked(name) })
}

// Staged returns the files whose content in the index is in no commit yet.
func (r Repo) Staged() ([]string, error) {
	names, err := r.names("diff-index", "-z", "--cached", "--name-only", "--no-renames", "--no-ext-diff",
		"--ignore-submodules", "--diff-filter=d", "HEAD", "--")
	if err != nil && r.Lacks("HEAD") {
		return r.names("ls-files", "-z")
	}
	return names, err
}

// Untracked returns the files below dirs, or anywhere, that are neither tracked
// nor ignored. A nested repository appears as its folder, with a final slash.
func (r Repo) Untracked(dirs ...string) ([]string, error) {
	return r.names(append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, literal(dirs)...)...)
}

// Ignored returns the ignored files below dirs, or anywhere. A folder that is
// ignored as a whole appears once, with a final slash.
func (r Repo) Ignored(dirs ...string) ([]string, error) {
	specs := literal(dirs)
	if len(specs) > 0 {
		// git 2.39 dies when all its pathspecs lie in one ignored folder. This one matches nothing.
		specs = append(specs, ":(literal).git")
	}
	return r.names(append([]string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--"}, specs...)...)
}

// Name returns a real path relative to the root; "." for the root itself.
func (r Repo) Name(path string) string {
	name, _ := filepath.Rel(r.Root, path)
	return filepath.ToSlash(name)
}

// literal turns names into pathspecs. Too many for a command line mean "anywhere".
func literal(names []string) []string {
	if len(names) > 200 || slices.Contains(names, ".") {
		return nil
	}
	specs := make([]string, len(names))
	for i, name := range names {
		specs[i] = ":(literal)" + name
	}
	return specs
}

func (r Repo) names(args ...string) ([]string, error) {
	out, err := r.git(args...)
	return splitNames(out), err
}

func splitNames(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// lastFolder remembers the index for the folder that IsEdited was last asked
// about, since a command that changes many files does so a folder at a time.
var lastFolder struct {
	sync.Mutex
	path  string
	index *Index
}

// IsEdited reports whether the file at a real path is tracked, and differs from the index.
func IsEdited(path string) bool {
	lastFolder.Lock()
	defer lastFolder.Unlock()
	name := func() string { return filepath.ToSlash(strings.TrimLeft(path[len(lastFolder.index.root):], `/\`)) }
	// What an older index holds is as safe as what today's does.
	if dir := filepath.Dir(path); isInLastRepo(dir) {
		lastFolder.path = dir
		if at, tracked := lastFolder.index.search(name()); tracked && !lastFolder.index.differs(lastFolder.index.entries[at]) {
			return false
		}
	}
	repo, found := Find(filepath.Dir(path))
	if !found {
		return false
	}
	index, err := repo.Index()
	if err != nil {
		return false
	}
	lastFolder.path, lastFolder.index = filepath.Dir(path), index
	return index.Edited(name())
}

// isInLastRepo looks for another repository only where the way to dir leaves the way to the last folder.
func isInLastRepo(dir string) bool {
	if lastFolder.index == nil || !fsys.Within(dir, lastFolder.index.root) {
		return false
	}
	for ; !fsys.Within(lastFolder.path, dir); dir = filepath.Dir(dir) {
		if At(dir).GitDir != "" {
			return false
		}
	}
	return true
}

// Committed reports whether HEAD holds the present content of the file at a real path.
// That git calls it unchanged is not enough: a program can keep its time, and a filter can leave a part out.
func Committed(path string) bool {
	repo, found := Find(filepath.Dir(path))
	if !found {
		return false
	}
	name := repo.Name(path)
	index, err := repo.Index()
	if err != nil || index.Edited(name) || !index.hasBytesOf(name) {
		return false
	}
	index.staged.Do(func() { index.staged.names, index.staged.err = repo.Staged() })
	return index.staged.err == nil && !slices.Contains(index.staged.names, name)
}

// Differing returns the files at or below names that differ between two revisions.
func (r Repo) Differing(from, to string, names []string) ([]string, error) {
	return r.names(append([]string{"diff-tree", "-r", "-z", "--name-only", "--end-of-options", from + "^{tree}", to + "^{tree}", "--"}, literal(names)...)...)
}

// MergeBase returns the best common ancestor of two commits, or "".
func (r Repo) MergeBase(a, b string) string {
	out, _ := r.git("merge-base", "--end-of-options", a, b)
	return strings.TrimSpace(out)
}
