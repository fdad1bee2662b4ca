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
