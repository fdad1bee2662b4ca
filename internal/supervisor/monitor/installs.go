//go:build unix

package monitor

import (
	"path/filepath"
	"strings"

	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// noteInstall warns of something that is installed into a cache, as cargo install
// and mvn install do. It works in the sandbox, and nobody else gets it.
func (m *Monitor) noteInstall(change gate.Change) {
	name := filepath.Base(change.Path)
	isArtifact := strings.HasPrefix(name, "maven-metadata-local.xml")
	if change.Op != gate.Create || name[0] == '.' || !isArtifact && !strings.Contains(change.Path, "/bin/") {
		return
	}
	for _, cache := range m.config.Profile.Caches {
		root := cache.Spare
		if fsys.WithinAny(cache.Path, m.config.LayeredCaches) && m.config.Profile.Access(change.Path) != sandbox.Writable {
			root = cache.Path
		}
		switch place := m.config.Workspace.Short(cache.Path, m.config.User.Home); {
		case isArtifact && fsys.Within(change.Path, root):
			m.host.Warn("installed\x00"+cache.Path, "what Maven installs in "+place+" is "+onlyInside)
		case fsys.Within(change.Path, root+"/bin"):
			m.host.Warn("installed\x00"+name, name+" is installed in "+place+" "+onlyInside)
		}
	}
}

const onlyInside = "only for this workspace's sandbox; to have it elsewhere, the user must run the install themselves"
