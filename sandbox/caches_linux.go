package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// cacheLayers are mounted once, by init, because tools rely on locks and on
// seeing each other's files. The changes outlive the keeper.
type cacheLayers struct {
	layers []Layer
	// scratch holds this keeper's work folders.
	scratch string
}

const scratchPrefix = "work-"

func cacheName(path string) string {
	sum := sha256.Sum256([]byte(path))
	return strings.TrimPrefix(filepath.Base(path), ".") + "-" + hex.EncodeToString(sum[:4])
}

func stagedCache(path string) string { return stagedCaches + "/" + cacheName(path) }

// prepareCaches leaves out the paths that cannot have a layer. One inside
// another shares that one's.
func prepareCaches(paths []string, dir string) (c cacheLayers) {
	var taken []string
	for _, path := range slices.Sorted(slices.Values(paths)) {
		// Copying up another user's files would fail: they have no owner inside.
		var stat unix.Stat_t
		usable := unix.Lstat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR && (int(stat.Uid) == os.Geteuid() || os.Geteuid() == 0)
		if !usable || dir == "" || fsys.WithinAny(path, taken) {
			continue
		}
		if c.scratch == "" {
			removeStaleScratch(dir)
			c.scratch = filepath.Join(dir, scratchPrefix+strconv.Itoa(os.Getpid()))
		}
		layer := Layer{Path: path, Upper: filepath.Join(dir, cacheName(path)), Work: filepath.Join(c.scratch, cacheName(path))}
		if os.MkdirAll(layer.Work, 0o700) == nil && os.MkdirAll(layer.Upper, 0o700) == nil {
			c.layers, taken = append(c.layers, layer), append(taken, path)
		}
	}
	return c
}

// mount adds init's steps. Overlays are often refused, as on top of another.
func (c cacheLayers) mount(m mounter) {
	for _, layer := range c.layers {
		target := staged(stagedCache(layer.Path))
		m.mkdir(target, 0o755)
		m.overlay(layer, target).Optional()
	}
}

// mounted returns the paths whose layers work in init's mounts.
func (c cacheLayers) mounted(init int) (paths []string) {
	for _, layer := range c.layers {
		var stat unix.Statfs_t
		err := unix.Statfs(fsys.ProcPath(init, "root")+staged(stagedCache(layer.Path)), &stat)
		if err == nil && stat.Type == unix.OVERLAYFS_SUPER_MAGIC && stat.Flags&unix.ST_RDONLY == 0 {
			paths = append(paths, layer.Path)
		}
	}
	return paths
}

func (n *namespaces) removeScratch() {
	if n != nil && n.caches.scratch != "" {
		fsys.RemoveTree(n.caches.scratch)
	}
}

// removeStaleScratch cleans up after keepers that were killed.
func removeStaleScratch(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		digits, isScratch := strings.CutPrefix(entry.Name(), scratchPrefix)
		if pid, _ := strconv.Atoi(digits); isScratch && pid > 0 && (pid == os.Getpid() || unix.Kill(pid, 0) != nil) {
			fsys.RemoveTree(filepath.Join(dir, entry.Name()))
		}
	}
}
