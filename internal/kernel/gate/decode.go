//go:build linux && (amd64 || arm64)

package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

// decoder turns notifications into events.
type decoder struct {
	ownView  bool
	other    func(Syscall) Reply
	listener int
	memory   memory
	links    openLinks
	host     hostFiles
	premade  func(path string) bool
	process  Process
	args     [6]uint64
}

// errNoEffect marks a call that will fail by itself or change no named file.
var errNoEffect = errors.New("the call changes nothing")

func (d *decoder) dispatch(n *notification, handler Handler) (reply Reply) {
	d.process, d.args = Process(n.thread), n.args
	d.memory.reset(d.process)
	defer func() {
		if cause := recover(); cause != nil {
			handler.Blind(d.process, fmt.Errorf("internal error: %v", cause))
		}
	}()
	call, known := lookup(n.number)
	if !known {
		reply = Refuse() // also after a panic
		if d.other != nil {
			reply = d.other(Syscall{d.process, n.number, n.args, d.listener, n.id})
		}
		return reply
	}
	if call.action.mayPlaceLink() {
		defer d.host.forget()
	}
	var err error
	if call.action == executes {
		var exec Exec
		if exec, err = d.exec(call); err == nil {
			return handler.Exec(exec)
		}
	} else {
		var change Change
		if change, err = d.change(call); err == nil {
			change.call = Syscall{d.process, n.number, n.args, d.listener, n.id}
			return handler.Change(change)
		}
		if change.Op == Mkdir && change.Kind == Directory && d.premade != nil && d.premade(change.Path) {
			return Done()
		}
	}
	// Other errors are the caller's own, such as a bad address, or its death.
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.EACCES) {
		handler.Blind(d.process, err)
	}
	return Proceed()
}

func (d *decoder) arg(position argument) uint64 {
	if position == 0 {
		return 0
	}
	return d.args[position-1]
}

func (d *decoder) exec(call trapped) (Exec, error) {
	dir, name, err := d.operand(call.dir, call.path, d.arg(call.flags)&unix.AT_EMPTY_PATH != 0)
	if err != nil {
		return Exec{}, err
	}
	exec := Exec{Process: d.process, Path: join(dir, name), argv: d.arg(call.path + 1), envp: d.arg(call.path + 2)}
	if name == "" {
		return exec, nil // an open file, which may have no name left
	}
	if strings.HasPrefix(exec.Path, "/proc/") || strings.HasPrefix(exec.Path, "/dev/fd/") {
		if file, err := d.walk("/", exec.Path, true); err == nil && file.Kind == Regular {
			exec.Path = file.Path
		}
		return exec, nil
	}
	// A search of PATH tries every folder in turn.
	var stat unix.Stat_t
	if errors.Is(unix.Stat(exec.Path, &stat), unix.ENOENT) && errors.Is(unix.Lstat(d.process.View(exec.Path), &stat), unix.ENOENT) {
		return Exec{}, errNoEffect
	}
	return exec, nil
}

func (d *decoder) change(call trapped) (Change, error) {
	flags := d.arg(call.flags)
	change := Change{Process: d.process}
	var err error
	effective := false
	switch call.action {
	case opens:
		return d.open(call, flags, d.arg(call.flags+1))
	case creates:
		return d.open(call, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, d.arg(call.path+1))
	case truncates:
		change, err = d.open(call, unix.O_WRONLY|unix.O_TRUNC, 0)
		change.Flags = 0
		return change, err
	case opensHow:
		mode, _ := d.memory.word(flags + 8) // the next field
		if flags, err = d.memory.word(flags); err != nil {
			return change, err
		}
		return d.open(call, flags, mode)
	case makesDir, makesNode:
		if change.Op = Create; call.action == makesDir {
			change.Op = Mkdir
		}
		change.File, err = d.file(call.dir, call.path, false, false)
		effective = change.Kind == Missing
	case removes, removesDir:
		change.Op = Remove
		change.File, err = d.file(call.dir, call.path, false, false)
		change.Info = d.host.infoOf(change.File)
		wantsDir := call.action == removesDir || flags&unix.AT_REMOVEDIR != 0
		effective = change.Kind != Missing && wantsDir == (change.Kind == Directory)
	case chmods:
		change.Op, change.Mode = Chmod, fs.FileMode(d.arg(call.path+1)).Perm()
		change.File, err = d.file(call.dir, call.path, flags&unix.AT_SYMLINK_NOFOLLOW == 0, flags&unix.AT_EMPTY_PATH != 0)
		effective = change.Kind == Regular || change.Kind == Directory || change.Kind == Pipe
	case links:
		change.Op = Link
		// The source may be an O_TMPFILE, which has no name.
		change.From, _ = d.file(call.fromDir, call.from, flags&unix.AT_SYMLINK_FOLLOW != 0, flags&unix.AT_EMPTY_PATH != 0)
		if change.From.Kind == Missing {
			change.From = File{}
		}
		change.File, err = d.file(call.dir, call.path, false, false)
		effective = change.Kind == Missing
	case renames:
		if change.Op = Rename; flags&unix.RENAME_EXCHANGE != 0 {
			change.Op = Exchange
		}
		if change.From, err = d.file(call.fromDir, call.from, false, false); err == nil {
			change.File, err = d.file(call.dir, call.path, false, false)
		}
		effective = change.From.Kind != Missing && change.From.Path != change.Path &&
			(flags&unix.RENAME_NOREPLACE == 0 || change.Kind == Missing)
	}
	if err == nil && !effective {
		err = errNoEffect
	}
	return change, err
}

func (d *decoder) open(call trapped, flags, mode uint64) (Change, error) {
	// O_TMPFILE includes O_DIRECTORY. Its file is seen when it is linked.
	if flags&writeFlags == 0 || flags&(unix.O_PATH|unix.O_DIRECTORY) != 0 {
		return Change{}, errNoEffect
	}
	exclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	file, err := d.file(call.dir, call.path, !exclusive && flags&unix.O_NOFOLLOW == 0, false)
	change := Change{Process: d.process, File: file, Flags: int(flags), Mode: fs.FileMode(mode).Perm()}
	switch {
	case err != nil:
	case file.Kind == Missing && flags&unix.O_CREAT != 0:
		change.Op = Create
	case file.Kind == Pipe && flags&unix.O_ACCMODE != unix.O_RDONLY && !exclusive:
		change.Op = Write
	case file.Kind != Regular:
		err = errNoEffect
	case exclusive:
		change.Op = Collide
	case flags&unix.O_TRUNC != 0:
		change.Op = Truncate
	case flags&unix.O_ACCMODE != unix.O_RDONLY:
		change.Op = Write
	default:
		err = errNoEffect
	}
	return change, err
}

// operand reads a path argument, and the real folder that it starts from.
func (d *decoder) operand(dirArg, pathArg argument, mayBeEmpty bool) (dir, name string, err error) {
	if name, err = d.memory.text(d.arg(pathArg), unix.PathMax); err != nil {
		return "", "", err
	}
	switch fd := int32(d.arg(dirArg)); {
	case name == "" && !mayBeEmpty:
		return "", "", errNoEffect
	case strings.HasPrefix(name, "/"):
		return "/", name, nil
	case dirArg == 0 || fd == unix.AT_FDCWD:
		dir, err = d.links.read(link{d.process, unix.AT_FDCWD})
	default:
		dir, err = d.links.read(link{d.process, int(fd)})
	}
	if err == nil && !strings.HasPrefix(dir, "/") {
		err = errNoEffect // a pipe or a socket
	}
	return dir, name, err
}
