//go:build unix

package decide

import (
	"fmt"
	"strings"

	"gsh/policy"
)

// MissedFiles explains a failed call's look at hidden files. blanked are the
// names that it found empty, if the files are .env files.
func MissedFiles(names string, blanked []string) policy.Finding {
	if len(blanked) == 0 {
		return hiddenRead.deny("reading " + names)
	}
	const most = 6
	list := strings.Join(blanked[:min(len(blanked), most)], ", ")
	if len(blanked) > most {
		list += fmt.Sprintf(" and %d more", len(blanked)-most)
	}
	finding := hiddenRead.because("the call failed after reading a stand-in with no value for " + list).deny("reading the secrets in " + names)
	finding.Instead = "set a made-up value for the command if it needs no real one, or " + finding.Instead
	return finding
}

// MissedSockets explains a failed call's attempt to reach the host's sockets.
func MissedSockets(names string) policy.Finding {
	finding := hostSocket.deny("connecting to " + names)
	finding.Instead = "start your own server, or carry on if the failure has another cause"
	return finding
}
