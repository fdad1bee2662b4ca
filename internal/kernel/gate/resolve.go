//go:build linux && (amd64 || arm64)

package gate

import (
	"errors"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is the kernel's limit on symbolic links in one path.
const maxLinks = 40

// file resolves a path argument as the kernel will.
func (d *decoder) file(dirArg, pathArg argument, follow, mayBeEmpty bool) (File, error) {
	dir, name, err := d.operand(dirArg, pathArg, mayBeEmpty)
	if err != nil {
		return File{}, err
	}
	if name == "/dev/null" {
		return File{name, Special}, nil
	}
	if !d.ownView {
		// The C library changes a mode through such a name, as tar has it do for each folder.
		if digits, isOpen := strings.CutPrefix(name, "/proc/self/fd/"); isOpen && follow {
			if folder, ok := d.openFolder(digits); ok {
				return folder, nil
			}
		}
		if file, ok := d.host.find(dir, name); ok && (file.Kind != Symlink || !follow) {
			return file, nil
		}
	}
	return d.walk(dir, name, follow)
}

// openFolder returns the folder that one of the caller's descriptors holds.
func (d *decoder) openFolder(digits string) (folder File, ok bool) {
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 {
		return File{}, false
	}
	target, err := d.links.read(link{d.process, number})
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "/proc/") {
		return File{}, false
	}
	folder, ok = d.host.find("/", target)
	return folder, ok && folder.Kind == Directory
}

// walk resolves name one part at a time, through the caller's own mounts.
func (d *decoder) walk(dir, name string, follow bool) (File, error) {
	found := File{dir, Directory}
	if name == "" {
		found.Path, name = "/", dir
	}
	for links := 0; name != ""; {
		part, rest, _ := strings.Cut(strings.TrimLeft(name, "/"), "/")
		name = strings.TrimLeft(rest, "/")
		if found.Kind != Directory {
			return File{}, errNoEffect
		}
		next := path.Join(found.Path, part)
		if next == "/proc/self" || next == "/proc/thread-self" {
			found.Path = "/proc/self"
			continue
		}
		// Only the caller can follow its /proc/self; we know it by another id.
		seen := d.process.View(next)
		if own, ok := strings.CutPrefix(next, "/proc/self/"); ok {
			seen = d.process.file(own)
		}
		var stat unix.Stat_t
		if err := unix.Lstat(seen, &stat); errors.Is(err, unix.ENOENT) {
			found = File{next, Missing}
			continue
		} else if err != nil {
			return File{}, errNoEffect
		}
		if kind := kindOf(stat.Mode); kind != Symlink || name == "" && !follow {
			found = File{next, kind}
			continue
		}
		target, err := os.Readlink(seen)
		if links++; err != nil || links > maxLinks {
			return File{}, errNoEffect
		}
		if strings.HasPrefix(target, "/") {
			found.Path = "/"
		}
		if strings.HasPrefix(next, "/proc/") && strings.HasSuffix(target, " (deleted)") {
			return File{}, errNoEffect
		}
		name = target + "/" + name
	}
	if strings.HasPrefix(found.Path, "/proc/") {
		return File{}, errNoEffect // a pipe, a socket or a kernel setting
	}
	return found, nil
}

func join(dir, name string) string {
	switch {
	case name == "":
		return dir
	case name[0] == '/':
		return name
	case dir == "/":
		return dir + name
	}
	return dir + "/" + name
}

func kindOf(mode uint32) Kind {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return Regular
	case unix.S_IFDIR:
		return Directory
	case unix.S_IFLNK:
		return Symlink
	case unix.S_IFIFO:
		return Pipe
	}
	return Special
}
