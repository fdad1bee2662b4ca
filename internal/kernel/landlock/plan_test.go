//go:build unix

package landlock

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gsh/internal/sys/fsys"
)

// Whatever the rules, the grants must give each file exactly the level of its longest match.
func TestGrantsEqualLongestMatch(t *testing.T) {
	root := fsys.RealPath(t.TempDir())
	all, files := []string{root}, []string(nil)
	for _, dir := range []string{"a", "a/a", "a/ab", "a/a/a", "b"} {
		dir = filepath.Join(root, dir)
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(dir+"/f", nil, 0o600); err != nil {
			t.Fatal(err)
		}
		all, files = append(all, dir, dir+"/f", dir+"/missing"), append(files, dir+"/f")
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() (paths []string) {
		for range random.IntN(4) {
			paths = append(paths, all[random.IntN(len(all))])
		}
		return paths
	}
	for range 300 {
		// Hiding the root keeps the plan from listing the folders above the test's.
		paths := Paths{Hidden: append(pick(), "/"), ReadOnly: pick(), Writable: pick()}
		grants, _ := paths.plan()
		for _, file := range files {
			want, longest, got := readOnly, 0, hidden
			for at, roots := range [][]string{paths.Hidden, paths.ReadOnly, paths.Writable} {
				for _, root := range roots {
					if fsys.Within(file, root) && len(root) > longest {
						want, longest = level(at), len(root)
					}
				}
			}
			for _, g := range grants {
				if fsys.Within(file, g.path) {
					got = max(got, g.level)
				}
			}
			if got != want {
				t.Fatalf("%s has level %d, want %d, under %+v", file, got, want, paths)
			}
		}
	}
}

func TestSplitNamesFoldersAboveSecrets(t *testing.T) {
	got := Paths{Writable: []string{"/none/tmp", "/none/work"}, Hidden: []string{"/none/tmp/home/.ssh"}}.Split()
	if want := []string{"/none/tmp", "/none/tmp/home"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
