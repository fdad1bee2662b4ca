package spawn

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// SetFiles adds steps after which the next program's descriptor i is the
// caller's fds[i], or closed where that is negative, and it has no others.
func (p *Plan) SetFiles(fds []int) {
	const what = "pass on a descriptor"
	sources := make([]Arg, len(fds))
	for target, fd := range fds {
		sources[target] = Int(fd)
		if fd >= 0 && fd < target { // it would be overwritten before its turn
			sources[target] = p.Call(what, unix.SYS_FCNTL, Int(fd), Int(unix.F_DUPFD_CLOEXEC), Int(len(fds))).Result()
		}
	}
	for target, fd := range fds {
		switch {
		case fd < 0:
			p.Call(what, unix.SYS_CLOSE, Int(target)).Optional()
		case fd == target:
			p.Call(what, unix.SYS_FCNTL, Int(fd), Int(unix.F_SETFD), Int(0))
		default:
			p.Call(what, unix.SYS_DUP3, sources[target], Int(target), Int(0))
		}
	}
	p.CloseFrom(len(fds))
}

// CloseFrom adds steps that close the descriptors from first up.
func (p *Plan) CloseFrom(first int) {
	const what, last = "close the other descriptors", ^uint32(0)
	if unix.CloseRange(uint(last), uint(last), 0) == nil {
		p.Call(what, unix.SYS_CLOSE_RANGE, Int(first), Int(last), Int(0))
		return
	}
	// Before Linux 5.9, and under some containers' filters.
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		p.invalid = err
	}
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= first {
			p.Call(what, unix.SYS_CLOSE, Int(fd)).Optional()
		}
	}
}

// SetIgnored adds a step that ignores a signal, or gives it its default action.
func (p *Plan) SetIgnored(signal unix.Signal, ignored bool) {
	action := new(sigaction)
	if ignored {
		action.handler = sigIgnore
	}
	p.Call("set a signal's action", unix.SYS_RT_SIGACTION, Int(signal), Pointer(action), Int(0), Int(sigsetSize))
}
