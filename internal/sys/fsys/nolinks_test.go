//go:build unix

package fsys

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestNoLinkIsFollowed(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(os.Mkdir(dir+"/real", 0o755), os.WriteFile(dir+"/real/file", []byte("text"), 0o644),
		os.Symlink("real", dir+"/link"), os.Symlink("file", dir+"/real/link"), unix.Mkfifo(dir+"/fifo", 0o644)); err != nil {
		t.Fatal(err)
	}
	byParts := func(path string, flags int) (int, error) { return openByParts(path, flags|unix.O_NOFOLLOW) }
	for _, open := range []func(string, int) (int, error){OpenNoLinks, byParts} {
		for name, opens := range map[string]bool{"/real/file": true, "/link/file": false, "/real/link": false} {
			fd, err := open(dir+name, unix.O_RDONLY)
			if unix.Close(fd); opens != (err == nil) || err != nil && !IsAbsent(err) {
				t.Errorf("%s: %v", name, err)
			}
		}
		fd, err := open(dir+"/new", unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
		unix.Close(fd)
		if info, _ := os.Stat(dir + "/new"); err != nil || info.Mode()&0o600 != 0o600 || os.Remove(dir+"/new") != nil {
			t.Errorf("a new file: %v, %v", info, err)
		}
	}
	if _, err := ReadNoLinks(dir+"/fifo", 9); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a FIFO: %v", err)
	}
	if _, err := ReadNoLinks(dir+"/real/file", 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}
