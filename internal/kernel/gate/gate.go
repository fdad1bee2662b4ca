// Package gate shows a supervisor every exec and file change of a process
// tree, through a seccomp listener, and lets it refuse them.
//
// The gate catches accidents. A process can change a call's arguments after
// the gate has read them, so only mounts and Landlock hold against intent.
// Reads are not trapped.
package gate

import (
	"errors"
	"io/fs"
	"syscall"

	"gsh/internal/sys/fsys"
)

// The reasons to carry on without a gate.
var (
	ErrTaken       = errors.New("another seccomp listener already watches this process, and the kernel allows only one")
	ErrUnsupported = errors.New("the gate needs seccomp listeners: Linux 5.7 or later, on amd64 or arm64")
)

// Handler decides on the calls that the gate traps. Its methods run one at a
// time while every other trapped call waits, so slow work belongs in [Later].
type Handler interface {
	// Exec is called before a program that exists is started.
	Exec(Exec) Reply
	// Change is called before a file is changed. Calls that are bound to fail
	// or to change nothing, such as removing a missing file, are left out.
	Change(Change) Reply
	// Blind is called when a process cannot be inspected, or handling its
	// call panicked. The call goes ahead.
	Blind(Process, error)
}

// Process is the thread that made a call, by its id on the listener's side.
type Process int

// Exec is a program about to start.
type Exec struct {
	Process Process
	// Path is the program as the caller named it, made absolute.
	Path string
	// argv and envp are addresses in the caller, read only on demand.
	argv, envp uint64
}

// Change is a file change about to happen. Its paths are absolute, and free of
// symbolic links except for a last part that the call does not follow.
type Change struct {
	Process Process
	Op      Op
	File
	// From is the old name in a Rename or Link, and the other one in an
	// Exchange. Its path is empty for a file that has no name.
	From File
	// Flags are those of open, and 0 for any other call. Mode is what open gives
	// a new file, before the umask, or what a Chmod sets.
	Flags int
	Mode  fs.FileMode
	// Info, if set, describes the file in a Remove.
	Info fsys.Info

	call Syscall
}

// Syscall is a system call that one of Install's extra rules trapped.
type Syscall struct {
	Process Process
	Number  uint32
	Args    [6]uint64
	// Listener and ID name the call in the kernel's SECCOMP_IOCTL_NOTIF requests.
	Listener int
	ID       uint64
}

// File is a path, and what is there before the call.
type File struct {
	Path string
	Kind Kind
}

// Kind is a type of file.
type Kind uint8

// The kinds.
const (
	Missing Kind = iota
	Regular
	Directory
	Symlink
	Pipe // a FIFO
	Special
)

// Op is a way to change a file.
type Op uint8

// The operations.
const (
	Create   Op = iota // a new file, symbolic link or special file
	Mkdir              // a new folder
	Write              // an existing file is opened for writing
	Truncate           // an existing file loses its content
	Remove
	Rename
	Exchange
	Link
	Chmod
	Collide // an exclusive create of a file that exists, which the kernel refuses
)

// MovesAway reports whether the operation also changes what is at a Change's From.
func (o Op) MovesAway() bool { return o == Rename || o == Exchange }

func (o Op) String() string {
	return [...]string{"create", "mkdir", "write", "truncate", "remove", "rename", "exchange", "link", "chmod", "create"}[o]
}

// Reply is a handler's answer. The zero value lets the call go ahead.
type Reply struct {
	errno syscall.Errno
	done  bool
	value int64
	later func() Reply
}

// Fails reports whether the reply makes the call fail.
func (r Reply) Fails() bool { return r.errno != 0 }

// Proceed lets the kernel carry out the call.
func Proceed() Reply { return Reply{} }

// Refuse fails the call with EPERM. EACCES would only make a search of PATH
// try the next folder.
func Refuse() Reply { return Reply{errno: syscall.EPERM} }

// Fail fails the call with errno.
func Fail(errno syscall.Errno) Reply { return Reply{errno: errno} }

// Return makes the call return value without running.
func Return(value int64) Reply { return Reply{done: true, value: value} }

// Done reports success for a call that the handler carried out itself.
func Done() Reply { return Reply{done: true} }

// Later keeps the caller waiting for decide, while other calls are served.
func Later(decide func() Reply) Reply { return Reply{later: decide} }
