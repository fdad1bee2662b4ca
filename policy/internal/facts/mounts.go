package facts

import (
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
)

// Mount is a folder, on another machine or in a container, that outlasts the command.
type Mount struct {
	// Source is its path on this machine. It is empty for what gsh cannot see, such as a volume.
	Source, Target string
	ReadOnly       bool
}

// AllUnseen are the mounts of a machine, or of a container that is already running.
var AllUnseen = []Mount{{Target: "/"}}

// MountOf returns the mount that holds a path of the command's, and where on
// this machine the path lies. An image's own working folder is taken to be the first mount.
func (c *Command) MountOf(path string) (mount Mount, local string, found bool) {
	if rest, relative := strings.CutPrefix(path, argv.Unknown); relative && len(c.Mounts) > 0 {
		path = filepath.Join(c.Mounts[0].Target, rest)
	}
	for _, m := range c.Mounts {
		if fsys.Within(path, m.Target) && (!found || len(m.Target) > len(mount.Target)) {
			mount, found = m, true
		}
	}
	if mount.Source != "" {
		local = filepath.Join(mount.Source, path[len(mount.Target):])
	}
	return mount, local, found
}

// OnThisMachine returns the command as it would be if it ran here, in dir.
func (c *Command) OnThisMachine(dir string) *Command {
	local := *c
	local.Host, local.Mounts, local.Dir = Local, nil, dir
	return &local
}
