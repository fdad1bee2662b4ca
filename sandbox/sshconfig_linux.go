package sandbox

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"gsh/internal/network/sshagent"
)

// ownSSHConfig covers the system's ssh configuration with copies that the user
// owns. In a user namespace root's files show as nobody's, and ssh refuses to
// include those. A file that ssh would refuse outside is left as it is.
func ownSSHConfig(m mounter) {
	if os.Geteuid() == 0 {
		return
	}
	for i, file := range sshagent.ConfigFiles("/etc/ssh/ssh_config", "/") {
		var stat unix.Stat_t
		if unix.Stat(file.Path, &stat) != nil || stat.Uid != 0 || stat.Mode&0o022 != 0 {
			continue
		}
		own := staged(supplies + "/ssh" + strconv.Itoa(i))
		m.writeFile(own, file.Content)
		m.bind(own, file.Path).Optional()
		m.setAttributes(file.Path, 0, readOnly).Optional()
	}
}
