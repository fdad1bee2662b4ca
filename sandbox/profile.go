package sandbox

import (
	"slices"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/fsys"
)

// Backend names a mechanism of confinement.
type Backend string

// The backends.
const (
	Auto       Backend = "auto" // the strongest one that works here
	Off        Backend = "off"  // a plain child process
	Namespaces Backend = "namespaces"
	Landlock   Backend = "landlock"
	Seatbelt   Backend = "seatbelt"
)

// Profile says what a process may do. Its paths are absolute and clean, and
// only their last element may be a symbolic link. Each covers what lies below
// it; the longest match decides, and the stricter one in a tie. What none
// covers is read-only. A path that does not exist gives no access.
type Profile struct {
	Backend Backend
	Home    Home

	Writable []string
	// Expected are writable files that do not exist yet. A backend makes one, empty, if the process could not.
	Expected []string
	// Protected paths cannot be changed, nor their parents renamed.
	Protected []string
	// Guarded paths count as protected in Access, but no backend enforces that:
	// they do not exist yet, or must stay removable with their parents.
	Guarded []string
	// Hidden paths can be neither read nor changed.
	Hidden []string
	// StandIns are hidden files that read as other content.
	StandIns []StandIn
	// Movable stand-ins go along when their folder is renamed, where the others
	// keep it in its place. Needed ones are for files that programs cannot do
	// without: a backend that has no stand-ins leaves those readable.
	Movable, Needed []string
	// Awaited paths do not exist, and are hidden when they come to.
	Awaited []string
	// So are the .env files that appear in DotenvFolders, unless they are
	// ShownDotenvs or a command has claimed them: see [Home.Claim].
	DotenvFolders, ShownDotenvs []string
	// Shortfalls say what the profile should cover and does not.
	Shortfalls []string
	// Traced are hidden files of which [Process.Sought] can say whether they were read.
	Traced []string
	// Readable paths are read-only exceptions below hidden ones.
	Readable []string
	// StateFolders are Writable ones in which a program must be able to make files.
	// Landlock leaves what is protected in them to the gate, as it does in a project.
	StateFolders []string
	// Shells are the files in whose place the namespaces backend shows this program.
	Shells []string
	// Sockets and Devices are the host's that stay usable, unless hidden.
	Sockets, Devices []string
	// SocketPlaces are the host's sockets, and folders full of them. The
	// namespaces backend hides them; the others refuse to connect instead.
	SocketPlaces []string
	// Caches can be written without the host's own changing. CacheLayers is the
	// hidden folder that keeps those changes.
	Caches      []Cache
	CacheLayers string
	// Layers, when there are any, take all writes: nothing else is writable but
	// the Caches. They need the namespaces backend, and imply Apart.
	Layers []Layer

	// SharePids leaves out the pid, ipc and uts namespaces.
	SharePids bool
	// Apart keeps the sandbox's other calls from seeing this one's processes,
	// which have been granted more than they. The network is still shared.
	Apart bool

	// Gated promises that the process installs the gate, and that it is served.
	// The Landlock backend then lets the process's own TCP servers work.
	Gated bool

	Network Network
	// MaxProcesses and MaxMemory (bytes) are caps; 0 means none.
	MaxProcesses int
	MaxMemory    int64
}

// Home says which calls share a sandbox. With the zero value, none does.
type Home struct {
	// Dir holds the keeper's socket, and must be hidden from the sandbox.
	Dir string
	// Settings keeps calls apart that must not reach each other's processes.
	Settings string
	// Workspace is the folder whose removal ends the sandbox.
	Workspace string
}

// StandIn is a read-only file shown in place of the one at Path.
type StandIn struct {
	Path, Content string
	// Variable, if set, points the file's reader at a copy, with a backend that can
	// only hide the file. One that ends in _DIR gets the copy's folder.
	Variable string
}

// Cache is a tool's folder on the host. The namespaces backend lays the
// sandbox's own changes over it. Where that cannot be done, Variable, if there
// is one, points the tool at Spare, which must lie in a writable folder.
type Cache struct {
	Path, Variable, Spare string
	// Downloads is set when the tool writes only what it fetches. A call that
	// can reach no host then reads the host's folder rather than a spare.
	Downloads bool
}

// Layer shows the folder Path as writable, and sends the changes to Upper.
// Upper and Work are empty folders on one filesystem, as overlayfs needs.
type Layer struct{ Path, Upper, Work string }

// Network says what a process may reach.
type Network struct {
	// Open leaves the host's network as it is, and the other fields unused.
	Open bool
	// Allow lists the host patterns that the proxy lets through for every call,
	// and Granted those for this call alone.
	Allow, Granted []string
	// HostPorts are the host's loopback ports that can be reached from inside,
	// and Publish the ports inside that the host's loopback can reach.
	HostPorts, Publish []uint16
	// AutoPublish adds the port of each server that the call runs for more than a moment.
	AutoPublish bool
	// HostEnv holds the host's own proxy variables, as NAME=value.
	HostEnv []string
	// Credentials are added to the call's requests, with values from its Uplink.
	// Roots are files that verify their servers, besides the system's. TrustDir
	// is a Readable folder, for the certificate that commands then trust.
	Credentials []credential.Credential
	Roots       []string
	TrustDir    string
}

// LoopbackPorts returns the ports on the host's loopback that commands may reach
// without the proxy.
func (n Network) LoopbackPorts() []uint16 {
	allow, _ := hostpattern.ParseList(n.Allow) // the proxy reports a bad pattern
	ports := append(allow.LocalhostPorts(), n.HostPorts...)
	slices.Sort(ports)
	return slices.Compact(ports)
}

// Access is what a process may do with a path.
type Access int

// The kinds of access, strictest first.
const (
	Hidden Access = iota
	Protected
	ReadOnly
	Writable
)

// String returns the access in words.
func (a Access) String() string {
	return [...]string{"hidden", "protected", "read-only", "writable"}[a]
}

// Access tells what the profile allows at a real path. It does no I/O.
func (p *Profile) Access(path string) Access {
	if p.Backend == Off {
		return Writable
	}
	found, longest := ReadOnly, 0
	consider := func(access Access, roots ...string) {
		for _, root := range roots {
			if len(root) > longest && fsys.Within(path, root) {
				found, longest = access, len(root)
			}
		}
	}
	consider(Hidden, p.Hidden...)
	for _, standIn := range p.StandIns {
		consider(Hidden, standIn.Path)
	}
	consider(Protected, p.Protected...)
	consider(Protected, p.Guarded...)
	consider(ReadOnly, p.Readable...)
	if len(p.Layers) == 0 {
		consider(Writable, p.Writable...)
	}
	for _, layer := range p.Layers {
		consider(Writable, layer.Path)
	}
	return found
}
