//go:build unix

package git

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestSkips(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for name, content := range map[string]string{
		".gitignore":     "# a comment\n/out\nbuild/\n*.egg-info\n!keep.egg-info\ndocs/**/gen\ncache/*\nlogs\r\nv[!a-z]\n",
		"app/.gitignore": "!build\nlocal  \n",
		"build/kit/keep": "", "global": "mine\n", ".gitconfig": "[core]\nexcludesFile = ~/global\n",
		".config/git/ignore": "src\n",
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-f", "build/kit/keep"}} {
		if out, err := exec.Command("git", append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	tree := NewIgnores(root, root, filepath.Join(root, ".config"))
	for folder, want := range map[string]bool{
		"": false, "src": false, "out": true, "out/deep/er": true, "src/out": false, "src/build": true,
		"a.egg-info": true, "keep.egg-info": false, "docs/gen": true, "docs/a/b/gen": true, "gen": false,
		"cache": false, "cache/a": true, "app/build": false, "app/x/local": true, "local": false, "v1": true, "va": false,
		"node_modules": true, "mine": true, "logs": true, "clone/.git/logs": false,
		"build": false, "build/kit": false, "build/other": true,
	} {
		if got := tree.Skips(filepath.Join(root, folder)); got != want {
			t.Errorf("Skips(%q) = %v", folder, got)
		}
	}
	if err := os.Remove(filepath.Join(root, ".gitignore")); err != nil || !tree.Skips(root+"/new/build") {
		t.Errorf("removing .gitignore changed the answer (%v)", err)
	}
}
