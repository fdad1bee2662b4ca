//go:build unix

package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// This file serves the backends without mounts, which see the host's files as they are.

// hiddenPaths includes the stand-ins, which only a mount can show.
func hiddenPaths(p *Profile) []string {
	paths := slices.Clone(p.Hidden)
	for _, standIn := range p.StandIns {
		if !slices.Contains(p.Needed, standIn.Path) {
			paths = append(paths, standIn.Path)
		}
	}
	return paths
}

// neededGaps names the files that stay readable for want of a stand-in.
func neededGaps(p *Profile) []string {
	if len(p.Needed) == 0 {
		return nil
	}
	return []string{"the tokens in " + strings.Join(p.Needed, ", ") + " can be read, since shells and git need those files; they are only masked in an agent's output"}
}

// withTargets adds what symbolic links point at, and leaves out the paths that
// neither exist nor can be made.
func withTargets(p *Profile, paths []string) (found []string) {
	for _, path := range paths {
		var stat unix.Stat_t
		switch err := unix.Lstat(path, &stat); {
		case err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK:
			found = append(found, path, fsys.RealPath(path))
		case err == nil || p.Access(filepath.Dir(path)) == Writable:
			found = append(found, path)
		}
	}
	return found
}

// reachableSockets returns where commands may connect to sockets that are not
// their own call's. The shared temp folders, full of the host's, are not among them.
func reachableSockets(p *Profile) []string {
	sockets := withTargets(p, p.Sockets)
	if p.Home.Workspace != "" && !fsys.Within(os.Getenv("HOME"), p.Home.Workspace) && !slices.Contains(sharedTemps(), p.Home.Workspace) {
		sockets = append(sockets, p.Home.Workspace)
	}
	return sockets
}

// OpenSockets returns the files and folders in which a backend without namespaces
// lets commands connect to any socket, whichever call made it.
func (p *Profile) OpenSockets() []string { return openSockets(p, privateTemp(p)) }

func openSockets(p *Profile, private string) []string {
	if private != "" {
		return append(reachableSockets(p), private)
	}
	return reachableSockets(p)
}

func sharedTemps() []string {
	return []string{fsys.RealPath(os.TempDir()), fsys.RealPath("/tmp"), fsys.RealPath("/var/tmp")}
}

// privateTemp returns a temp folder for the sandbox's own sockets, or "" when
// it cannot have one.
func privateTemp(p *Profile) string {
	sum := sha256.Sum256([]byte(p.Home.Dir))
	dir := fmt.Sprintf("%s/gsh-%d-%x", sharedTemps()[0], os.Geteuid(), sum[:4])
	if p.Access(dir) != Writable {
		return ""
	}
	_ = unix.Mkdir(dir, 0o700) // checked below: another user may have taken the name
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR || int(stat.Uid) != os.Geteuid() {
		return ""
	}
	return dir
}
