package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gsh/internal/sys/fsys"
)

type tree struct {
	*testing.T
	Area
	cache string
	// asked counts the entries that the last look went through.
	asked int
}

func newTree(t *testing.T) *tree {
	t.Parallel()
	tr := &tree{T: t, cache: filepath.Join(t.TempDir(), "cache")}
	tr.Area = Area{
		Root:   t.TempDir(),
		Enters: func(folder string) bool { return filepath.Base(folder) != "skipped" },
		Wants:  func(path string, _ bool) bool { tr.asked++; return filepath.Base(path) == "wanted" },
		Likely: func(name string) bool { return name == "manifest" },
	}
	return tr
}

func (t *tree) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *tree) put(name, content string) {
	path := filepath.Join(t.Root, name)
	t.must(os.MkdirAll(filepath.Dir(path), 0o755))
	t.must(os.WriteFile(path, []byte(content), 0o600))
}

func (t *tree) expect(names ...string) {
	t.Helper()
	for i, name := range names {
		names[i] = filepath.Join(t.Root, name, "wanted")
	}
	t.asked = 0
	if got := t.Look(t.cache).Found; !slices.Equal(got, names) {
		t.Fatalf("found %q, want %q", got, names)
	}
}

func TestEveryChangeIsSeenAtOnceInASmallTree(t *testing.T) {
	tr := newTree(t)
	tr.put("a/b/wanted", "")
	tr.put("skipped/wanted", "")
	tr.expect("a/b")
	tr.put("a/wanted", "")
	tr.put("c/d/e/wanted", "")
	tr.expect("a", "a/b", "c/d/e")
	tr.must(os.RemoveAll(filepath.Join(tr.Root, "a")))
	tr.must(os.Rename(filepath.Join(tr.Root, "c"), filepath.Join(tr.Root, "a")))
	tr.expect("a/d/e")
	tr.must(os.WriteFile(tr.cache, []byte{version, 0xff, 0xff}, 0o600))
	tr.expect("a/d/e")
}

func TestALargeTreeIsNotWalkedAgainUntilTheSurveyIsOld(t *testing.T) {
	tr := newTree(t)
	for i := range 3 * maxOrdinary {
		tr.put(fmt.Sprintf("src/%03d/file", i), "")
	}
	tr.put("z/deep/down/package/manifest", "")
	time.Sleep(2 * tick)
	tr.expect()
	if tr.expect(); tr.asked != 0 {
		t.Errorf("%d entries were listed again", tr.asked)
	}
	tr.put("z/deep/down/package/wanted", "")
	tr.put("z/deep/down/new/wanted", "")
	tr.put("src/299/wanted", "")
	tr.expect("z/deep/down/new", "z/deep/down/package")

	old := load(tr.cache)
	old.walked -= int64(rewalk)
	old.save(tr.cache)
	tr.expect("src/299", "z/deep/down/new", "z/deep/down/package")
}

func TestAFileIsReadAgainWhenItChangesInPlace(t *testing.T) {
	tr := newTree(t)
	tr.Confirms = func(path string) bool {
		content, _ := fsys.Read(path, fsys.SmallFile)
		return len(content) > 0
	}
	tr.put("tool/wanted", "")
	tr.expect()
	tr.put("tool/wanted", "login")
	tr.expect("tool")
	tr.put("tool/wanted", "")
	tr.expect()
}
