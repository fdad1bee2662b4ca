package stall

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// A program that waits for input has few threads, and few descriptors in its set.
const maxThreads, maxDescriptors = 64, 64

// awaitedDescriptors returns those that a process's threads are blocked reading or polling.
func awaitedDescriptors(pid int) (fds []int) {
	threads, _ := os.ReadDir(fsys.ProcPath(pid, "task"))
	for _, thread := range threads[:min(len(threads), maxThreads)] {
		var call int
		var first, second uint64
		if _, err := fmt.Sscan(procText(pid, "task/"+thread.Name()+"/syscall"), &call, &first, &second); err != nil {
			continue // it is running
		}
		switch portableCall(call) {
		case unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_SPLICE:
			fds = append(fds, int(int32(first)))
		case unix.SYS_PPOLL:
			fds = append(fds, polled(pid, first, second)...)
		case unix.SYS_PSELECT6:
			fds = append(fds, selected(pid, first, second)...)
		case unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
			fds = append(fds, registered(pid, int(int32(first)))...)
		}
	}
	return fds
}

func polled(pid int, address, count uint64) (fds []int) {
	const size = 8 // struct pollfd
	for set := memoryOf(pid, address, size*min(count, maxDescriptors)); len(set) >= size; set = set[size:] {
		if binary.NativeEndian.Uint16(set[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(int32(binary.NativeEndian.Uint32(set))))
		}
	}
	return fds
}

func selected(pid int, count, readable uint64) (fds []int) {
	if set := memoryOf(pid, readable, maxDescriptors/8); len(set) == maxDescriptors/8 {
		for fd := range min(count, maxDescriptors) {
			if binary.NativeEndian.Uint64(set)>>fd&1 != 0 {
				fds = append(fds, int(fd))
			}
		}
	}
	return fds
}

func registered(pid, epoll int) (fds []int) {
	for line := range strings.Lines(procText(pid, "fdinfo/"+strconv.Itoa(epoll))) {
		var fd, events int
		if _, err := fmt.Sscanf(line, "tfd: %d events: %x", &fd, &events); err == nil && events&unix.EPOLLIN != 0 && fd < maxDescriptors {
			fds = append(fds, fd)
		}
	}
	return fds
}

func memoryOf(pid int, address, size uint64) []byte {
	memory, err := os.Open(fsys.ProcPath(pid, "mem"))
	if err != nil {
		return nil
	}
	defer memory.Close()
	content := make([]byte, size)
	n, _ := memory.ReadAt(content, int64(address))
	return content[:n]
}
