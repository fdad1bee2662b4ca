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
	s := &site{T: t, root: dir + "/work", store: Store{dir + "/store", config.Undo{MaxSize: 4 << 20, MaxFileSize: 1 << 20, MaxAge: time.Hour}}}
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
	s.journal = s.store.Begin(id, "command "+id, NewScope(workspace.User{}, workspace.Workspace{Root: s.root}))
	s.journal.Unsaved = func(path string, _ error) { s.unsaved = append(s.unsaved, filepath.Base(path)) }
}

func (s *site) call(id string, changes func()) {
	s.begin(id)
	changes()
	s.must(s.journal.Seal())
}

// kill leaves the journal as SIGKILL would.
func (s *site) kill() {
	close(s.journal.stop)
	s.journal.file.Close()
}

func (s *site) write(name, content string) {
	s.journal.Save(s.at(name), false)
	s.must(os.WriteFile(s.at(name), []byte(content), 0o644))
}

func (s *site) remove(name string) {
	s.journal.SaveTree(s.at(name))
	s.must(os.RemoveAll(s.at(name)))
}

func (s *site) rename(from, to string) {
	s.journal.Renaming(s.at(from), s.at(to))
	s.must(os.Rename(s.at(from), s.at(to)))
}

func (s *site) entries() []Entry {
	entries, err := s.store.List()
	s.must(err)
	return entries
}

func (s *site) try(id string, onEdits OnEdits) (Result, error) {
	entries := s.entries()
	return s.store.Restore(entries[slices.IndexFunc(entries, func(e Entry) bool { return e.ID == id })], onEdits)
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
	if result, err := s.try("one", Stop); !errors.Is(err, ErrEdited) || !slices.Equal(result.Edited, []string{s.at("a")}) {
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
	if result := s.undo("one"); !slices.Equal(result.Kept, []string{s.at("dir")}) || s.tree()["/dir/mine"] == "" || s.tree()["/dir/made"] != "" {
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
	s.journal.Save(s.at("b"), false)
	s.must(s.journal.file.Truncate(s.journal.size - 1))
	s.kill()
	if !s.entries()[0].Interrupted {
		t.Error("not listed as interrupted")
	}
	s.undo("one")
	s.expect(start)

	s.begin("two")
	s.write("a", "2")
	s.kill()
	s.must(os.Chtimes(s.journal.file.Name(), time.Time{}, time.Now().Add(-time.Minute)))
	if _, err := s.try("two", Stop); !errors.Is(err, ErrEdited) {
		t.Errorf("a change after the call's death: %v", err)
	}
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
	s.journal.Save(s.at("dir/a"), false)
	s.journal.SaveTree(s.at("dir"))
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
	s := newSite(t, map[string]string{"huge": megabyte + "x", "1": megabyte, "2": megabyte, "3": megabyte, "4": megabyte, "5": megabyte})
	s.call("one", func() { s.remove("5") })
	s.call("two", func() {
		for _, name := range []string{"huge", "1", "2", "3", "4"} {
			s.remove(name)
		}
	})
	if entries := s.entries(); !slices.Equal(s.unsaved, []string{"huge", "4"}) || len(entries) != 1 || entries[0].ID != "two" {
		t.Fatalf("unsaved %q, entries %+v", s.unsaved, entries)
	}
	if result, err := s.try("two", Stop); err != nil || len(result.Restored) != 3 || len(result.Failed) != 2 {
		t.Errorf("%+v, %v", result, err)
	}
	s.store.MaxAge = time.Nanosecond
	if entries := s.entries(); len(entries) != 0 {
		t.Errorf("past their age: %+v", entries)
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

func TestDamagedAndNewerJournals(t *testing.T) {
	s := newSite(t, map[string]string{"a": "precious"})
	s.call("one", func() { s.write("a", "2") })
	end, path := s.tree(), s.entries()[0].journals[0]
	data, _ := os.ReadFile(path)
	s.must(os.WriteFile(path, []byte(strings.Replace(string(data), "precious", "previous", 1)), 0o600))
	if result, _ := s.try("one", Stop); len(result.Failed) != 1 || !errors.Is(result.Failed[0].Cause, errDamaged) {
		t.Errorf("%+v", result)
	}
	s.expect(end)
	s.must(os.WriteFile(path, []byte(magic+"2\n"), 0o600))
	if _, err := s.store.List(); err == nil || !strings.Contains(err.Error(), "newer gsh") {
		t.Errorf("got %v", err)
	}
}
