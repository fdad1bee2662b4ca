//go:build unix

package preview

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

const (
	prefix = "gsh-preview-"
	// settling is how long a new stage may go without its lock.
	settling = time.Minute
)

// Stage is a scratch folder that takes a preview's writes.
type Stage struct {
	// lock is the folder itself, locked so that no other preview sweeps it away.
	lock    *os.File
	profile sandbox.Profile
}

// New makes a stage in the first of the parents that can hold a layer, and
// removes those that killed previews left there.
func New(parents ...string) (*Stage, error) {
	var causes []string
	for _, parent := range parents {
		stage, err := newIn(parent)
		if err == nil {
			return stage, nil
		}
		causes = append(causes, err.Error())
	}
	return nil, fmt.Errorf("no folder can hold the preview's layer: %s\n  fix: point XDG_STATE_HOME at a local file system such as ext4, XFS or Btrfs",
		strings.Join(causes, "; "))
}

func newIn(parent string) (*Stage, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	if err := canHoldLayer(parent); err != nil {
		return nil, fmt.Errorf("%s: %w", parent, err)
	}
	sweep(parent)
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	lock, err := os.Open(fsys.RealPath(dir))
	if err != nil {
		return nil, err
	}
	stage := &Stage{lock: lock}
	// Without these attributes a folder that is removed and made again would keep its old files.
	if err := errors.Join(fsys.LockOpen(int(lock.Fd()), true), unix.Setxattr(dir, "user.gsh", []byte("y"), 0)); err != nil {
		stage.Remove()
		return nil, fmt.Errorf("%s has no locks or no extended attributes: %w", parent, err)
	}
	return stage, nil
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) || time.Since(info.ModTime()) < settling {
			continue
		}
		if lock, err := os.OpenFile(filepath.Join(parent, entry.Name()), os.O_RDONLY|unix.O_NOFOLLOW, 0); err == nil {
			if fsys.LockOpen(int(lock.Fd()), false) == nil {
				fsys.RemoveTree(lock.Name())
			}
			lock.Close()
		}
	}
}

// Remove discards the stage.
func (s *Stage) Remove() {
	fsys.RemoveTree(s.lock.Name())
	s.lock.Close()
}

// Confine turns a call's profile into a preview's: all that it could write
// gets a layer, and it reaches neither the network nor other calls' processes.
func (s *Stage) Confine(p sandbox.Profile) (sandbox.Profile, error) {
	dir := s.lock.Name()
	p.Backend, p.Home, p.SharePids = sandbox.Namespaces, sandbox.Home{}, false
	p.Network, p.Sockets, p.Devices = sandbox.Network{}, nil, nil
	if p.CacheLayers != "" {
		p.CacheLayers = filepath.Join(dir, "caches") // one folder cannot serve two mounts
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(p.Writable))) {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR || s.isCovered(p, path) {
			continue
		}
		number := strconv.Itoa(len(p.Layers))
		layer := sandbox.Layer{Path: path, Upper: filepath.Join(dir, "upper"+number), Work: filepath.Join(dir, "work"+number)}
		// The layer's top shows the upper folder's mode and owner.
		if err := errors.Join(os.Mkdir(layer.Work, 0o700), os.Mkdir(layer.Upper, 0o700), unix.Chmod(layer.Upper, uint32(stat.Mode)&0o7777)); err != nil {
			return p, fmt.Errorf("cannot make the preview's layer: %w", err)
		}
		_ = unix.Chown(layer.Upper, int(stat.Uid), int(stat.Gid)) // only root can, and only root needs to
		p.Layers = append(p.Layers, layer)
	}
	if len(p.Layers) == 0 {
		p.Writable = nil
	}
	// The gate lets git replace these; a mount would not. Nothing obeys the layer's copy.
	p.Guarded = slices.Clone(p.Guarded)
	p.Protected = slices.DeleteFunc(slices.Clone(p.Protected), func(path string) bool {
		name := filepath.Base(path)
		replaced := name == ".gitmodules" || strings.HasPrefix(name, "config") && strings.Contains(path, "/.git/")
		if replaced {
			p.Guarded = append(p.Guarded, path)
		}
		return replaced
	})
	if !slices.ContainsFunc(p.Hidden, func(hidden string) bool { return fsys.Within(dir, hidden) }) && !fsys.Within(dir, "/dev") {
		p.Hidden = append(slices.Clone(p.Hidden), dir)
	}
	s.profile = p
	return p, nil
}

// isCovered reports whether path is git's folder in a work tree that has a
// layer: git renames files between the two.
func (*Stage) isCovered(p sandbox.Profile, path string) bool {
	return slices.ContainsFunc(p.Layers, func(layer sandbox.Layer) bool { return fsys.Within(path, filepath.Join(layer.Path, ".git")) })
}
