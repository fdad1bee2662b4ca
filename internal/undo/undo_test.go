//go:build unix

package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// site is a workspace, with calls that tell the journal what the gate would.
type site struct {
	*testing.T
	root    string
	store   Store
	journal *Journal
	unsaved []string
}

func newSite(t *testing.T, files map[string]string) *site {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	s := &site{T: t, root: dir + "/work"}
	s.store = StoreOf(workspace.User{StateDir: dir + "/state"}, workspace.Workspace{Root: s.root}, config.Undo{MaxSize: 4 << 20, MaxFileSize: 1 << 20, MaxAge: time.Hour})
	for name, content := range files {
		s.must(os.MkdirAll(filepath.Dir(s.at(name)), 0o755), os.WriteFile(s.at(name), []byte(content), 0o644))
	}
	return s
}

func (s *site) at(name string) string { return filepath.Join(s.root, name) }

func (s *site) must(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

func (s *site) begin(id string) {
	// The files that a test has just written must not count as born in the call.
	s.journal = s.store.Begin(Call{ID: id, Session: "session", Command: "command " + id, Started: time.Now().Add(time.Second)})
	s.journal.Accept = func(loss *Loss) bool {
		s.unsaved = append(s.unsaved, filepath.Base(loss.Path))
		return true
	}
}

func (s *site) call(id string, changes func()) Sealed {
	s.begin(id)
	changes()
	sealed, err := s.journal.Seal()
	s.must(err)
	return sealed
}

// kill leaves the journal as SIGKILL would, and returns its path.
func (s *site) kill() string {
	defer s.journal.close()
	return s.journal.file.Name()
}

func (s *site) write(name, content string) {
	s.journal.Writing(s.at(name))
	s.must(os.WriteFile(s.at(name), []byte(content), 0o644))
}

func (s *site) remove(name string) {
	s.journal.RemovingTree(s.at(name))
	s.must(os.RemoveAll(s.at(name)))
}

func (s *site) rename(from, to string) {
	s.journal.Renaming(s.at(from), s.at(to), look(s.at(from)).kind == folder)
	s.must(os.Rename(s.at(from), s.at(to)))
}

func (s *site) history() *History {
	history, err := s.store.History()
	s.must(err)
	return history
}

func (s *site) entries() []Entry { return s.history().Entries }

func (s *site) try(ids string, onEdits OnEdits, names ...string) (Result, error) {
	s.Helper()
	history, request := s.history(), Request{OnEdits: onEdits}
	for id := range strings.FieldsSeq(ids) {
		entry, found := history.Find(id)
		if request.Entries = append(request.Entries, entry); !found {
			s.Fatalf("no entry %s", id)
		}
	}
	for _, name := range names {
		request.Paths = append(request.Paths, s.at(name))
	}
	return history.Undo(request)
}

func (s *site) names(lines []Planned) (names []string) {
	for _, line := range lines {
		names = append(names, strings.TrimPrefix(line.Path, s.root+"/"))
	}
	return names
}

func (s *site) undo(id string) Result {
	s.Helper()
	result, err := s.try(id, Stop)
	if err != nil || result.Failed != nil {
		s.Fatalf("undo %s: %v, %+v", id, err, result)
	}
	return result
}

func (s *site) tree() map[string]string {
	tree := map[string]string{}
	s.must(filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		info, _ := entry.Info()
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		tree[strings.TrimPrefix(path, s.root)] = fmt.Sprint(info.Mode(), " ", content)
		return err
	}))
	return tree
}

func (s *site) expect(want map[string]string) {
	s.Helper()
	if got := s.tree(); !maps.Equal(got, want) {
		s.Fatalf("tree:\n got %.40q\nwant %.40q", got, want)
	}
}

func TestUndoAndUndoOfUndo(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "dir/b": strings.Repeat("long", bufferSize), "dir/sub/c": "", "swap": "file"})
	s.must(os.Chmod(s.at("a"), 0o751), os.Symlink("a", s.at("link")), os.Chmod(s.at("dir/sub"), 0o710))
	start := s.tree()
	s.call("one", func() {
		s.write("a", "2")
		s.remove("link")
		s.remove("swap")
		s.rename("dir", "swap")
		s.write("swap/new", "3")
	})
	middle := s.tree()
	s.call("two", func() { s.write("a", "3") })
	s.undo("two")
	s.expect(middle)
	undone := s.undo("one")
	s.expect(start)
	s.undo(undone.ID)
	s.expect(middle)
	for _, entry := range s.entries() {
		if want := entry.ID == "two" || entry.ID == undone.ID; entry.Undone != want {
			t.Errorf("%s: Undone = %v", entry.ID, entry.Undone)
		}
	}
}

func TestCallThatChangesNothingLeavesNothing(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "node_modules/b": "1"})
	s.call("ignored", func() { s.write("node_modules/b", "2") })
	if _, err := os.Stat(s.store.Dir); err == nil {
		t.Error("the store was touched")
	}
	s.call("same", func() { s.write("a", "1"); s.write("scratch", "x"); s.remove("scratch") })
	if names, _ := s.store.names(); names != nil {
		t.Errorf("journals: %q", names)
	}
}

func TestLaterEditsNeedADecision(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "b": "1"})
	start := s.tree()
	s.call("one", func() { s.write("a", "2"); s.write("b", "2") })
	s.must(os.WriteFile(s.at("a"), []byte("3"), 0o644))
	edited := s.tree()
	if result, err := s.try("one", Stop); !errors.Is(err, ErrEdited) || !slices.Equal(s.names(result.Left), []string{"a"}) {
		t.Fatalf("got %+v, %v", result, err)
	}
	s.expect(edited)
	_, err := s.try("one", Keep)
	edited["/b"] = start["/b"]
	s.expect(edited)
	forced, err2 := s.try("one", Overwrite)
	s.must(err, err2)
	s.expect(start)
	s.undo(forced.ID)
	s.expect(edited)
}

func TestCreatedFolderKeepsOtherFiles(t *testing.T) {
	s := newSite(t, map[string]string{"a": ""})
	s.call("one", func() {
		s.journal.Creating(s.at("dir"), true)
		s.must(os.Mkdir(s.at("dir"), 0o755))
		s.write("dir/made", "")
	})
	s.must(os.WriteFile(s.at("dir/mine"), nil, 0o644))
	if result := s.undo("one"); !slices.Equal(s.names(result.Left), []string{"dir"}) || s.tree()["/dir/mine"] == "" || s.tree()["/dir/made"] != "" {
		t.Errorf("%+v, %q", result, s.tree())
	}
}

func TestKilledCall(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "b": "1"})
	start := s.tree()
	s.begin("one")
	s.write("a", "2")
	if _, err := s.try("one", Overwrite); err == nil {
		t.Error("undid a running call")
	}
	s.journal.Writing(s.at("b"))
	s.must(s.journal.file.Truncate(s.journal.size - 1))
	s.kill()
	if !s.entries()[0].Interrupted {
		t.Error("not listed as interrupted")
	}
	s.undo("one")
	s.expect(start)

	s.begin("two")
	s.write("a", "2")
	s.must(os.Chtimes(s.kill(), time.Time{}, time.Now().Add(-time.Minute)))
	if _, err := s.try("two", Stop); !errors.Is(err, ErrEdited) {
		t.Errorf("a change after the call's death: %v", err)
	}
}

func TestKilledCallWhoseFileWasMadeAgain(t *testing.T) {
	large := strings.Repeat("x", 2*smallFile)
	s := newSite(t, map[string]string{"a": "1"})
	start := s.tree()
	s.begin("one")
	s.write("a", large)
	s.kill()
	time.Sleep(2 * pulse)
	s.call("two", func() { s.remove("a"); s.write("a", large); s.write("b", "2") })
	s.undo("two")
	s.undo("one")
	s.expect(start)
}

func TestLinksLeadNowhere(t *testing.T) {
	s := newSite(t, map[string]string{"dir/a": "inside", "../outside/a": "secret"})
	s.call("one", func() { s.write("dir/a", "changed") })
	s.must(os.RemoveAll(s.at("dir")), os.Symlink("../outside", s.at("dir")))
	result, err := s.try("one", Overwrite)
	if content, _ := os.ReadFile(s.at("../outside/a")); string(content) != "secret" || len(result.Failed) != 1 {
		t.Errorf("outside holds %q; %+v, %v", content, result, err)
	}
	s.begin("two")
	s.journal.Writing(s.at("dir/a"))
	s.journal.RemovingTree(s.at("dir"))
	if saved, _ := os.ReadFile(s.journal.file.Name()); strings.Contains(string(saved), "secret") {
		t.Error("saved a file from outside")
	}
	s.kill()
}

func TestHardLinksComeBackTogether(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1"})
	s.must(os.Link(s.at("a"), s.at("b")))
	start := s.tree()
	s.call("one", func() { s.write("a", "longer") })
	s.undo("one")
	s.expect(start)
}

func TestHardLinkComesBackToAFileThatWasReplacedByItsLike(t *testing.T) {
	for _, undos := range [][]string{{"three two one"}, {"three two", "one"}} {
		s := newSite(t, map[string]string{"a": "1"})
		s.must(os.Link(s.at("a"), s.at("b")))
		s.call("one", func() { s.remove("b") })
		s.call("two", func() { s.remove("a") })
		s.call("three", func() { s.write("a", "1") })
		for _, ids := range undos {
			s.undo(ids)
		}
		if !fsys.SameFile(s.at("a"), s.at("b")) {
			t.Errorf("after undoing %q, a and b are two files", undos)
		}
	}
}

func TestNameIsLinkedToAFileThatIsRewrittenInPlace(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1"})
	s.must(os.Link(s.at("a"), s.at("b")), os.Link(s.at("a"), s.at("../outside")))
	start := s.tree()
	s.call("one", func() { s.write("b", "longer"); s.remove("a") })
	s.undo("one")
	if s.expect(start); !look(s.at("a")).holds(look(s.at("b")).id) {
		t.Error("the names are of two files")
	}
}

func TestKeptLinkThatIsChangedAfterAKill(t *testing.T) {
	s := newSite(t, map[string]string{"a": strings.Repeat("x", smallFile+1)})
	s.must(os.Chtimes(s.at("a"), time.Time{}, time.Now().Add(-time.Minute)))
	start := s.tree()
	s.begin("killed")
	s.journal.Removing(s.at("a"), false, fsys.Info{})
	s.kill()
	s.call("two", func() { s.write("a", "2") })
	_, err := s.try("killed two", Stop)
	s.must(err)
	s.expect(start)
}

func TestWhatIsNotSavedIsMovedBack(t *testing.T) {
	s := newSite(t, map[string]string{"app/a": "1", "app/node_modules/b": "2", "app/big": strings.Repeat("x", 1<<20+1), "small": "3"})
	start := s.tree()
	s.call("one", func() { s.rename("app", "web"); s.rename("web", "site"); s.rename("site/big", "small") })
	end := s.tree()
	undone := s.undo("one")
	s.expect(start)
	s.undo(undone.ID)
	s.expect(end)
	if s.unsaved != nil {
		t.Errorf("reported %q", s.unsaved)
	}
}

func TestReadOnlyFolders(t *testing.T) {
	s := newSite(t, map[string]string{"dir/a": "1"})
	s.must(os.Chmod(s.at("dir"), 0o555))
	defer func() { s.must(os.Chmod(s.at("dir"), 0o755)) }()
	start := s.tree()
	s.call("one", func() { s.write("dir/a", "2") })
	s.undo("one")
	s.expect(start)
}

func TestBounds(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	s := newSite(t, map[string]string{"huge": megabyte + "x", "1": megabyte, "2": megabyte, "3": megabyte, "4": megabyte, "5": megabyte, "6": megabyte})
	s.call("one", func() { s.write("6", "") })
	sealed := s.call("two", func() {
		for _, name := range []string{"huge", "1", "2", "3", "4", "5"} {
			s.write(name, "")
		}
	})
	if entries := s.entries(); !slices.Equal(s.unsaved, []string{"huge", "5"}) || len(entries) != 1 || entries[0].ID != "two" {
		t.Fatalf("unsaved %q, entries %+v", s.unsaved, entries)
	}
	if sealed.Evicted.Calls != 1 || s.store.Evicted()["session"].IsZero() {
		t.Errorf("the eviction went unsaid: %+v", sealed)
	}
	if result, err := s.try("two", Stop); err != nil || len(result.Done) != 4 || len(result.Failed) != 2 || result.Unfinished {
		t.Errorf("%+v, %v", result, err)
	}
	s.store.MaxAge = time.Nanosecond
	if s.store.Prune(); len(s.store.survey()) != 0 {
		t.Error("journals are kept past their age")
	}
}

func TestRemovalsAndRenamesCostNoCopy(t *testing.T) {
	large := strings.Repeat("x", 3<<20)
	s := newSite(t, map[string]string{"data/1": large, "data/2": large + "2", "assets/1": large, "assets/deep/2": "small", "a": "1"})
	start := s.tree()
	s.call("one", func() { s.remove("data"); s.rename("assets", "media") })
	s.call("two", func() { s.rename("media/1", "1"); s.write("a", "2") })
	end := s.tree()
	for _, journal := range s.store.survey() {
		if journal.usage.copied > 4096 {
			t.Errorf("%s takes %d bytes", journal.ID, journal.usage.copied)
		}
	}
	for range 2 { // the second time, the large files are in the first undo's undo
		undone := s.undo("one two")
		s.expect(start)
		s.undo(undone.ID)
		s.expect(end)
	}
}

func TestFailedRemovalAndRename(t *testing.T) {
	s := newSite(t, map[string]string{"a": strings.Repeat("x", 2*smallFile), "dir/b": "1"})
	start := s.tree()
	s.call("one", func() {
		s.journal.Removing(s.at("a"), false, fsys.Info{})
		s.journal.Renaming(s.at("dir"), s.at("other"), true)
		s.write("a", "2")
		s.write("dir/b", "2")
	})
	s.undo("one")
	s.expect(start)
}

func TestManySmallFilesAreKeptByLinks(t *testing.T) {
	files := map[string]string{"other/0": "another"}
	for i := range 3 * maxRecent {
		files[fmt.Sprint("dir/", i)] = fmt.Sprint("content ", i)
	}
	s := newSite(t, files)
	start := s.tree()
	s.call("one", func() {
		for i := 1; i < 3*maxRecent; i++ {
			// Every tenth removal fails.
			if path := s.at(fmt.Sprint("dir/", i)); s.journal.Removing(path, false, fsys.Info{}) == nil && i%10 != 0 {
				s.must(os.Remove(path))
			}
		}
		s.write("dir/100", "changed in place")
		s.remove("dir/110")
		s.rename("dir", "old")
		s.rename("other", "dir")
		s.remove("dir/0")
		if s.journal.copies > fewFiles+2 {
			t.Errorf("%d files were copied", s.journal.copies)
		}
	})
	s.undo("one")
	s.expect(start)
}

func TestFolderTakesTheNameOfANewOneWithTheSameEntries(t *testing.T) {
	s := newSite(t, map[string]string{"data/a": "old"})
	start := s.tree()
	s.call("one", func() {
		s.journal.Creating(s.at("out"), true)
		s.must(os.Mkdir(s.at("out"), 0o755))
		s.write("out/a", "new")
		s.rename("out", "out.old")
		s.rename("data", "out")
	})
	s.undo("one")
	s.expect(start)
}

func TestSurvivorStays(t *testing.T) {
	s := newSite(t, map[string]string{"dump": strings.Repeat("x", 2<<20), "a": "1"})
	s.call("one", func() { s.write("dump.gz", "packed"); s.write("dump", ""); s.write("a", "2") })
	result, err := s.try("one", Stop)
	if err != nil || !slices.Equal(s.names(result.Left), []string{"dump.gz"}) || !slices.Equal(s.names(result.Done), []string{"a"}) || !s.entries()[1].Undone {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestMoveFromBeyondTheWorkspaceGoesBack(t *testing.T) {
	s := newSite(t, map[string]string{"a": "", "../downloads/big": "only copy", "../downloads/copied": "too"})
	start := s.tree()
	s.call("one", func() {
		s.rename("../downloads/big", "big")
		// Between two mounts the rename fails, and mv copies.
		s.journal.Renaming(s.at("../downloads/copied"), s.at("copied"), false)
		s.write("copied", "too")
		s.journal.Removing(s.at("../downloads/copied"), false, fsys.Info{})
		s.must(os.Remove(s.at("../downloads/copied")))
	})
	s.undo("one")
	s.expect(start)
	if names, _ := fsys.ListNoLinks(s.at("../downloads")); len(names) != 2 {
		t.Errorf("the folder holds %q", names)
	}
}

func TestUndoByPath(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "b": "1", "old/x": "x", "old/y": "y"})
	start := s.tree()
	s.call("one", func() { s.write("a", "2"); s.write("b", "2"); s.rename("old", "new") })
	s.call("two", func() { s.write("a", "3"); s.write("new/x", "changed") })
	want := s.tree()
	_, err := s.try("one two", Stop, "a", "new/x")
	s.must(err)
	want["/a"], want["/old"], want["/old/x"] = start["/a"], start["/old"], start["/old/x"]
	delete(want, "/new/x")
	s.expect(want)
	s.undo("two")
	s.expect(want)
	s.undo("one")
	s.expect(start)
}

func TestCallsThatOverlapAreUndoneAsOne(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "b": "1"})
	start := s.tree()
	s.call("outer", func() {
		s.write("b", "2")
		outer := s.journal
		s.call("inner", func() {
			s.write("a", "2")
			inner := s.journal
			s.journal = outer
			s.write("a", "3")
			s.journal = inner
		})
		s.journal = outer
		s.write("a", "4")
	})
	s.undo("inner outer")
	s.expect(start)
}

func TestRebuildableFoldersAreSkipped(t *testing.T) {
	s := newSite(t, map[string]string{".gitignore": "data/\nout/\nbuild/\nenv/\n", "env/pyvenv.cfg": "", "cache/CACHEDIR.TAG": ""})
	for folder, want := range map[string]bool{
		"data": true, "out": true, "data/build": true, "src/dist": true,
		"build": false, "src/build/deep": false, "env/lib": false, "cache": false, "data/node_modules": false, "src/__pycache__": false,
	} {
		if got := s.store.scope.Covers(s.at(folder+"/file"), false); got != want {
			t.Errorf("%s is covered: %v", folder, got)
		}
	}
}

func TestJournalsOfOneCallAreUndoneTogether(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "b": "1"})
	start := s.tree()
	s.call("one", func() { s.write("a", "2") })
	s.call("one", func() { s.write("a", "3"); s.write("b", "2") })
	s.undo("one")
	s.expect(start)
}

func TestForgottenPathKeepsItsFirstContent(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1"})
	start := s.tree()
	s.call("one", func() {
		s.write("a", "2")
		for i := range 2 * generation {
			s.journal.saved.Add(fmt.Sprint(i))
		}
		if s.journal.saved.Has(s.at("a")) {
			t.Error("the set grows without bound")
		}
		s.write("a", "3")
	})
	s.undo("one")
	s.expect(start)
}

func TestPathThatEndsAsItBeganIsLeftAlone(t *testing.T) {
	s := newSite(t, map[string]string{"a": "1", "dir/b": "1"})
	start := s.tree()
	s.call("one", func() {
		s.write("a", "2")
		s.write("scratch", "2")
		s.rename("dir", "other") // after which everything is saved again
		s.write("a", "1")
		s.remove("scratch")
	})
	s.undo("one")
	s.expect(start)
}

func TestDamagedAndNewerJournals(t *testing.T) {
	s := newSite(t, map[string]string{"a": "precious"})
	s.call("one", func() { s.write("a", "2") })
	end, path := s.tree(), s.entries()[0].journals[0].path
	data, _ := os.ReadFile(path)
	s.must(os.WriteFile(path, []byte(strings.Replace(string(data), "precious", "previous", 1)), 0o600))
	if result, _ := s.try("one", Stop); len(result.Failed) != 1 || !errors.Is(result.Failed[0].Obstacle, errDamaged) {
		t.Errorf("%+v", result)
	}
	s.expect(end)
	s.call("two", func() { s.write("a", "3") })
	for content, want := range map[string]string{magic + "3\n": "newer gsh", strings.Repeat("\x00", 500): "not an undo journal"} {
		s.must(os.WriteFile(path, []byte(content), 0o600))
		if damaged := s.history().Damaged; len(damaged) != 1 || !strings.Contains(damaged[0].Cause.Error(), want) {
			t.Errorf("got %v", damaged)
		}
	}
	s.undo("two")
	s.expect(end)
}
