// Package landlock confines a process with Landlock and seccomp, for Linux
// hosts that offer no user namespaces.
package landlock

// ABI is a version of Landlock's interface; 0 when the kernel has none.
type ABI int

// The first ABI with each ability.
const (
	abiRename     ABI = 2
	abiTruncate   ABI = 3
	abiPorts      ABI = 4
	abiScopes     ABI = 6
	abiSocketPath ABI = 9
	abiUDP        ABI = 10
)

// Network is the way in which the outside network is closed.
type Network int

// The ways.
const (
	// Ports lets TCP connect only to listed ports, or not at all on an ABI without port rules.
	Ports Network = iota
	// Brokered lets a Broker make every TCP socket, tied to the loopback.
	Brokered
	// Open leaves the network as it is.
	Open
)

// Weaknesses lists what this backend does not enforce and the namespaces backend does.
func (abi ABI) Weaknesses(network Network) []string {
	weaker := []string{
		"protected files inside the workspace, such as git's hooks and config, are guarded only against accidents",
		".env files and other hidden paths inside the workspace can be read by any program; only the rules guard them",
		"the names in hidden folders can be listed, though their files cannot be read",
		"the mode, owner, times and extended attributes of read-only files can be changed",
		"the host's processes are visible; terminals and System V IPC are shared",
	}
	add := func(when bool, text string) {
		if when {
			weaker = append(weaker, text)
		}
	}
	add(abi < abiRename, "files cannot be renamed or linked across folders (Landlock ABI 2 can)")
	add(abi < abiTruncate, "truncate(2) by path is refused everywhere (Landlock ABI 3 can allow it)")
	add(abi < abiScopes, "signals to the user's other processes are stopped only as accidents, by the gate (Landlock ABI 6 stops them all)")
	add(abi < abiScopes, "the host's abstract sockets are guarded only against accidents (Landlock ABI 6 closes them)")
	add(abi < abiSocketPath, "the host's socket files, such as Docker's, D-Bus's and ssh-agent's, are guarded only against accidents (Landlock ABI 9 closes them)")
	add(abi >= abiSocketPath, "a host's socket file in the workspace can be reached")
	add(abi >= abiSocketPath, "a socket file in a shared temp folder can be reached only by the call that made it")
	add(network == Brokered, "the loopback is the host's: its ports are guarded only against accidents, and the host can reach every server inside")
	add(network == Brokered, "a program that binds to an IPv6 link-local address can reach neighbours on that link")
	add(network == Ports && abi >= abiPorts, "without the gate, TCP is limited by port alone: the proxy's port and host_ports are open at any address, "+
		"servers inside can be reached from outside, and commands cannot connect to them")
	add(network == Ports && abi < abiPorts, "without the gate there is no TCP at all, not even to allowed hosts (Landlock ABI 4 has port rules)")
	add(network != Open, "UDP does not work, even on the loopback")
	return weaker
}
