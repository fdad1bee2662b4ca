package sandbox

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/netkeeper"
	"gsh/sandbox/internal/spawn"
)

// Init prepares the /dev and /proc that calls share, on top of its own /proc.
// Each call first takes what it needs from the host's /dev, and then moves
// both into place.
const (
	stage = "/proc"
	// supplies holds what calls mount elsewhere.
	supplies    = "/dev/.gsh"
	stagedProc  = supplies + "/proc"
	blankFolder = supplies + "/hidden"
	blankFile   = supplies + "/blank"
	callFolder  = supplies + "/call"
	// resolverFile takes the place of /etc/resolv.conf.
	resolverFile = supplies + "/resolv.conf"
	// stagedCaches holds a mount for each cache that has a layer.
	stagedCaches = supplies + "/caches"
	// runtimeDir is XDG_RUNTIME_DIR.
	runtimeDir = "/dev/shm/runtime"
	// console is the caller's terminal, whose own name is not in our /dev/pts.
	console = "/dev/console"
)

const (
	mountingProc = "mount /proc"
	noticeName   = "/hidden-by-gsh"
	hiddenNotice = "gsh hides this folder from commands. Ask the user if a command needs it.\n"
)

func staged(path string) string { return stage + strings.TrimPrefix(path, "/dev") }

// stageSystemFolders adds init's work. flags are its new namespaces, of which
// a mount namespace must be one. A second init starts from the first one's mounts.
func stageSystemFolders(plan *spawn.Plan, flags uintptr, devices []string, caches cacheLayers, second bool) {
	m := mounter{plan}
	// The host's later mounts still arrive, and none of ours leaves.
	m.mount("detach the mounts from the host's", "", "/", "", unix.MS_REC|unix.MS_SLAVE, "")
	if flags&unix.CLONE_NEWNET != 0 {
		raiseLoopback(plan)
	}
	var inherited *spawn.Step
	if second {
		inherited = m.detachedCopy(staged(stagedCaches), noDevices)
		m.unmount(stage)
	}
	m.tmpfs(stage, "mode=755")
	m.Call("clear the umask", unix.SYS_UMASK, spawn.Int(0))
	for _, dir := range [...]string{supplies, stagedProc, blankFolder, callFolder, stagedCaches, "/dev/pts", "/dev/shm"} {
		m.mkdir(staged(dir), 0o755)
	}
	if second {
		m.attach(inherited, staged(stagedCaches))
	} else {
		caches.mount(m)
		ownSSHConfig(m)
	}
	m.writeFile(staged(blankFolder+noticeName), hiddenNotice)
	m.writeFile(staged(resolverFile), "nameserver "+netkeeper.NameServer+"\n")
	m.touch(staged(blankFile))
	m.touch(staged(console))
	for _, link := range [...][2]string{
		{"fd", "/proc/self/fd"}, {"stdin", "/proc/self/fd/0"}, {"stdout", "/proc/self/fd/1"}, {"stderr", "/proc/self/fd/2"},
	} {
		m.symlink(link[1], stage+"/"+link[0])
	}
	for _, device := range append([]string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}, devices...) {
		if info, err := os.Stat(device); err == nil && strings.HasPrefix(device, "/dev/") {
			m.placeholder(stage, staged(device), info.IsDir())
			m.bind(device, staged(device))
		}
	}
	m.tmpfs(staged("/dev/shm"), "mode=1777")
	m.mkdir(staged(runtimeDir), 0o700)
	stageTerminals(m)
	if flags&unix.CLONE_NEWPID != 0 {
		stageProc(m)
	}
	// Every call needs this, so a kernel without it must fail the probe.
	m.setAttributes(staged("/dev/shm"), 0, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NODEV})
}

func raiseLoopback(plan *spawn.Plan) {
	const what = "bring the loopback interface up"
	request := &struct {
		name  [unix.IFNAMSIZ]byte
		flags uint16
		_     [22]byte
	}{name: [unix.IFNAMSIZ]byte{'l', 'o'}, flags: unix.IFF_UP}
	socket := plan.Call(what, unix.SYS_SOCKET, spawn.Int(unix.AF_INET), spawn.Int(unix.SOCK_DGRAM))
	plan.Call(what, unix.SYS_IOCTL, socket.Result(), spawn.Int(unix.SIOCSIFFLAGS), spawn.Pointer(request))
	plan.Call(what, unix.SYS_CLOSE, socket.Result())
	addAddresses(plan)
	// No command has the capability for low ports, and here they guard nothing.
	const lowPorts = "/proc/sys/net/ipv4/ip_unprivileged_port_start"
	setting := plan.Call(what, unix.SYS_OPENAT, workingDir(), spawn.Text(lowPorts), spawn.Int(unix.O_WRONLY)).Optional()
	plan.Call(what, unix.SYS_WRITE, setting.Result(), spawn.Text("0"), spawn.Int(1)).Optional()
	plan.Call(what, unix.SYS_CLOSE, setting.Result())
}

// addAddresses gives the loopback a second address of each family. With only
// 127.0.0.1 and ::1, glibc looks up no name for a program that passes AI_ADDRCONFIG and a family.
func addAddresses(plan *spawn.Plan) {
	const what, loopbackIndex = "add an address to the loopback", 1
	add := func(family int, request spawn.Arg) {
		socket := plan.Call(what, unix.SYS_SOCKET, spawn.Int(family), spawn.Int(unix.SOCK_DGRAM)).Optional()
		plan.Call(what, unix.SYS_IOCTL, socket.Result(), spawn.Int(unix.SIOCSIFADDR), request).Optional()
		plan.Call(what, unix.SYS_CLOSE, socket.Result())
	}
	add(unix.AF_INET, spawn.Pointer(&struct { // struct ifreq
		name    [unix.IFNAMSIZ]byte
		address unix.RawSockaddrInet4
		_       [8]byte
	}{name: [unix.IFNAMSIZ]byte{'l', 'o', ':', '1'}, address: unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: netip.MustParseAddr(netkeeper.NameServer).As4()}}))
	add(unix.AF_INET6, spawn.Pointer(&struct { // struct in6_ifreq
		address       [16]byte
		prefix, index uint32
	}{netip.MustParseAddr("fd67:7368::53").As16(), 128, loopbackIndex}))
}

// stageTerminals gives the sandbox ptys of its own, so that the user's other
// terminals are out of reach. Where that is refused it has none.
func stageTerminals(m mounter) {
	m.mount("mount /dev/pts", "devpts", staged("/dev/pts"), "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620").Optional()
	m.symlink("pts/ptmx", stage+"/ptmx")
}

func stageProc(m mounter) {
	const flags = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	proc := staged(stagedProc)
	writable := m.mount(mountingProc, "proc", proc, "proc", flags, "").Optional()
	// This is all that root is allowed inside another gsh; see below.
	m.mount(mountingProc, "proc", proc, "proc", flags|unix.MS_RDONLY, "").Unless(writable)
	if os.Geteuid() != 0 {
		return
	}
	// Root needs no capability to write the kernel's settings.
	for _, name := range [...]string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi", "asound", "driver", "dynamic_debug"} {
		path := filepath.Join(proc, name)
		m.bind(path, path).Ignore(unix.ENOENT)
		m.setAttributes(path, 0, readOnly).Ignore(unix.ENOENT)
	}
	// The kernel lets a nested sandbox mount a /proc only if it can see one with
	// nothing covered, and then no more writable than that one.
	m.mkdir(proc+"-whole", 0o755)
	m.mount(mountingProc, "proc", proc+"-whole", "proc", flags|unix.MS_RDONLY, "").Optional()
}
