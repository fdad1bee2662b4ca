//go:build linux && (amd64 || arm64)

package gate

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// trustedLooks bounds the looks into a folder for which one check of its path counts.
// The gate sees every link that is made behind it, but not those that others make.
const trustedLooks = 32

// hostFiles looks up the usual path, which passes through no symbolic link. The
// sandbox shows the host's files in their own places, so it asks the host.
type hostFiles struct {
	// realFolder, with its final slash, has no link on the way to it, for so many more looks.
	realFolder string
	looksLeft  int
	// latest is the last file that was found, and info describes it.
	latest File
	info   fsys.Info
}

// forget is for when links may have come.
func (h *hostFiles) forget() { h.looksLeft = 0 }

// infoOf describes a file if it is the one that was just found.
func (h *hostFiles) infoOf(file File) (info fsys.Info) {
	if file == h.latest {
		info = h.info
	}
	h.latest = File{}
	return info
}

func (h *hostFiles) find(dir, name string) (file File, ok bool) {
	full := join(dir, name)
	var err error
	switch folder, _ := path.Split(full); {
	case !strings.Contains(name, "/"):
		h.info, err = fsys.Describe(unix.AT_FDCWD, full)
	case folder == h.realFolder && h.looksLeft > 0:
		h.looksLeft--
		h.info, err = fsys.Describe(unix.AT_FDCWD, full)
	default:
		if h.info, err = describeWithoutLinks(full); (err == nil || isMissing(full, name, err)) && folder != full {
			h.realFolder, h.looksLeft = folder, trustedLooks
		}
	}
	switch {
	case err == nil:
		h.latest = File{path.Clean(full), kindOf(h.info.Mode)}
	case isMissing(full, name, err):
		h.latest = File{path.Clean(full), Missing}
	default:
		h.latest = File{}
	}
	return h.latest, h.latest.Path != ""
}

// isMissing reports whether a failed look-up shows that nothing is at the cleaned path.
func isMissing(full, name string, err error) bool {
	return errors.Is(err, unix.ENOENT) && !strings.Contains(name, "..") && !strings.HasPrefix(full, "/proc/")
}

func describeWithoutLinks(path string) (fsys.Info, error) {
	fd, err := fsys.OpenNoLinks(path, unix.O_PATH)
	if err != nil {
		return fsys.Info{}, err
	}
	defer unix.Close(fd)
	return fsys.Describe(fd, "")
}
