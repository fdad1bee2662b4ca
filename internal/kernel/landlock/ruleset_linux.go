package landlock

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// limitVariable names an environment variable that lowers the ABI. Only the
// tests' own build sets it, through the linker.
var limitVariable string

// Available returns the kernel's ABI, or why there is none.
func Available() (ABI, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if limit, err := strconv.ParseUint(os.Getenv(limitVariable), 10, 8); err == nil {
		version = min(version, uintptr(limit))
	}
	switch {
	case errno == unix.EOPNOTSUPP:
		return 0, errors.New("the kernel has Landlock switched off: add landlock to its lsm= boot parameter")
	case errno != 0, version == 0:
		return 0, errors.New("the kernel has no Landlock (Linux 5.13 added it), or a container's filter hides it")
	}
	return ABI(version), nil
}

// Rules is everything that one call may do.
type Rules struct {
	Paths
	// Sockets are the socket files, and folders of them, that can be connected
	// to although another process tree made them.
	Sockets []string
	// Inherited are the open files that the process gets, which it may reopen
	// through /dev/fd.
	Inherited []*os.File
	Network   Network
	// Ports are those that TCP may connect to when Network is Ports.
	Ports []uint16
	// OwnSignals keeps signals within the call. The gate must then carry those for other calls.
	OwnSignals bool
}

const (
	readRights = unix.LANDLOCK_ACCESS_FS_READ_FILE
	// fileRights are those that a rule on a single file may hold.
	fileRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX

	writeRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM

	ruleNetPort = 2 // LANDLOCK_RULE_NET_PORT
)

// handled returns what is denied unless granted. Listing folders is not among
// it: granting that for the home directory would grant it for all below.
func (abi ABI) handled(network Network) unix.LandlockRulesetAttr {
	since := func(first ABI, rights uint64) uint64 {
		if abi < first {
			return 0
		}
		return rights
	}
	attr := unix.LandlockRulesetAttr{
		Handled_access_fs: writeRights&^(unix.LANDLOCK_ACCESS_FS_REFER|unix.LANDLOCK_ACCESS_FS_TRUNCATE) |
			unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
			since(abiRename, unix.LANDLOCK_ACCESS_FS_REFER) | since(abiTruncate, unix.LANDLOCK_ACCESS_FS_TRUNCATE) |
			since(abiSocketPath, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX),
		Scoped: since(abiScopes, unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET),
	}
	if network != Open {
		attr.Handled_access_net = since(abiUDP, unix.LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP)
	}
	if network == Ports {
		attr.Handled_access_net |= since(abiPorts, unix.LANDLOCK_ACCESS_NET_CONNECT_TCP)
	}
	return attr
}

// Ruleset returns a descriptor for landlock_restrict_self, and the writable
// folders that cannot take new entries because something stricter is inside.
func (abi ABI) Ruleset(rules Rules) (fd int, split []string, err error) {
	attr := abi.handled(rules.Network)
	if rules.OwnSignals && abi >= abiScopes {
		attr.Scoped |= unix.LANDLOCK_SCOPE_SIGNAL
	}
	result, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return -1, nil, fmt.Errorf("cannot create a Landlock ruleset: %w", errno)
	}
	set := ruleset{fd: int(result), handled: attr.Handled_access_fs}
	grants, split := rules.plan()
	for _, g := range grants {
		if g.level == writable {
			set.allowPath(g.path, writeRights)
		} else {
			set.allowPath(g.path, readRights)
		}
	}
	for _, socket := range rules.Sockets {
		set.allowPath(socket, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	}
	for _, file := range rules.Inherited {
		set.allowReopening(file)
	}
	if attr.Handled_access_net&unix.LANDLOCK_ACCESS_NET_CONNECT_TCP != 0 {
		for _, port := range slices.Compact(rules.Ports) {
			set.add(ruleNetPort, unsafe.Pointer(&[2]uint64{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)}))
		}
	}
	if set.err != nil {
		unix.Close(set.fd)
		return -1, nil, fmt.Errorf("cannot add a Landlock rule: %w", set.err)
	}
	return set.fd, split, nil
}

// ruleset keeps the first error that is not about the file itself.
type ruleset struct {
	fd      int
	handled uint64
	err     error
}

// allowPath does not follow a last symbolic link, whose target has rules of its own.
func (r *ruleset) allowPath(path string, rights uint64) {
	if rights&r.handled == 0 {
		return
	}
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) {
		r.err = err
	}
	if err != nil {
		return // what cannot be reached needs no rule
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if rights&^fileRights != 0 && (unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR) {
		rights &= fileRights
	}
	r.allow(fd, rights)
}

// allowReopening lets `echo >/dev/stdout` work when the caller has sent the
// output to a file that the sandbox could not otherwise write.
func (r *ruleset) allowReopening(file *os.File) {
	raw, err := file.SyscallConn() // unlike Fd, it leaves the file's blocking mode alone
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		var stat unix.Stat_t
		flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0)
		if err != nil || unix.Fstat(int(fd), &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR || flags&unix.O_PATH != 0 {
			return
		}
		if flags&unix.O_ACCMODE != unix.O_WRONLY {
			r.allow(int(fd), readRights)
		}
		if flags&unix.O_ACCMODE != unix.O_RDONLY {
			r.allow(int(fd), unix.LANDLOCK_ACCESS_FS_WRITE_FILE|unix.LANDLOCK_ACCESS_FS_TRUNCATE)
		}
	})
}

func (r *ruleset) allow(fd int, rights uint64) {
	r.add(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}))
}

func (r *ruleset) add(kind uintptr, attr unsafe.Pointer) {
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), kind, uintptr(attr), 0, 0, 0)
	// EBADFD is a pipe or a socket, which Landlock does not govern.
	if errno != 0 && errno != unix.EBADFD && r.err == nil {
		r.err = errno
	}
}
