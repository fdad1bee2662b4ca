//go:build unix

package fsys

import (
	"errors"
	"os"
	"testing"
)

func TestDestinationFollowsADanglingLink(t *testing.T) {
	dir := RealPath(t.TempDir())
	if err := errors.Join(os.Mkdir(dir+"/real", 0o700), os.Symlink("real", dir+"/via"), os.Symlink("via/new", dir+"/link")); err != nil {
		t.Fatal(err)
	}
	if got := Destination(dir + "/link"); got != dir+"/real/new" {
		t.Errorf("got %s", got)
	}
	if !SameFile(dir+"/via", dir+"/real") || SameFile(dir+"/link", dir+"/link") {
		t.Error("a link is the file that it leads to, and a missing file is none")
	}
}

func TestTheFirstToCreateAFileWins(t *testing.T) {
	dir := t.TempDir() + "/new"
	if err := errors.Join(CreateOnce(dir+"/file", []byte("first")), CreateOnce(dir+"/file", []byte("second"))); err != nil {
		t.Fatal(err)
	}
	content, _ := Read(dir+"/file", SmallFile)
	if names, _ := List(dir, -1); string(content) != "first" || len(names) != 1 {
		t.Errorf("it holds %q, in a folder with %q", content, names)
	}
}

func TestRealPathResolvesWhatExistsAndKeepsTheRest(t *testing.T) {
	dir := RealPath(t.TempDir())
	if err := errors.Join(os.Mkdir(dir+"/real", 0o700), os.WriteFile(dir+"/real/file", nil, 0o600),
		os.Symlink("real", dir+"/via"), os.Symlink("gone", dir+"/dangling")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"/real/file": "/real/file", "/real/new/deeper": "/real/new/deeper", "/real/file/below": "/real/file/below",
		"/via": "/real", "/via/file": "/real/file", "/via/new/deeper": "/real/new/deeper",
		"/real/../via/file": "/real/file", "/dangling": "/dangling",
	} {
		if got := RealPath(dir + path); got != dir+want {
			t.Errorf("%s: got %s, want %s", path, got, dir+want)
		}
	}
}
