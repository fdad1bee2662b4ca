package heir

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

func isHeir() bool {
	return len(os.Args) == 2 && os.Args[1] == Argument && strings.HasPrefix(os.Args[0], "gsh: ")
}

// The kernel gives orphans to the first thread.
func init() {
	if isHeir() {
		runtime.LockOSThread()
	}
}

// Play runs role. In an heir it also reaps meanwhile, and must be called on the main goroutine.
func Play(role func() int) int {
	if !isHeir() {
		return role()
	}
	unix.CloseOnExec(ReportsFD)
	go func() { os.Exit(role()) }()
	var named [4]byte
	_ = retry(func() (int, error) { return unix.Read(ReportsFD, named[:]) }) // without it, role ends too
	first := int(binary.NativeEndian.Uint32(named[:]))
	for {
		var status unix.WaitStatus
		// WNOTHREAD leaves the programs that role starts to role.
		switch pid, err := unix.Wait4(-1, &status, unix.WUNTRACED|unix.WNOTHREAD, nil); {
		case errors.Is(err, unix.ECHILD):
			select {}
		case pid == first:
			var info unix.Siginfo
			alone := errors.Is(unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil), unix.ECHILD)
			report := append(binary.NativeEndian.AppendUint32(nil, uint32(status)), 0)
			if alone {
				report[4] = 1
			}
			_ = unix.Send(ReportsFD, report, unix.MSG_NOSIGNAL) // the supervisor may have been killed
			if alone {
				return 0
			}
		}
	}
}

// Report is what became of an heir's first child.
type Report struct {
	Status unix.WaitStatus
	// Alone is set when it left no process behind. The heir has then exited.
	Alone bool
}

// Name tells an heir which child to report on.
func Name(reports, child int) error {
	return unix.Send(reports, binary.NativeEndian.AppendUint32(nil, uint32(child)), unix.MSG_NOSIGNAL)
}

// Await returns the next report.
func Await(reports int) (Report, error) {
	var report [5]byte
	err := retry(func() (int, error) { return unix.Read(reports, report[:]) })
	return Report{unix.WaitStatus(binary.NativeEndian.Uint32(report[:])), report[4] == 1}, err
}

func retry(read func() (int, error)) error {
	for {
		switch n, err := read(); {
		case n == 0:
			return io.EOF
		case !errors.Is(err, unix.EINTR):
			return err
		}
	}
}

// Scope returns Yama's kernel.yama.ptrace_scope, or "0" without Yama.
func Scope() string {
	value, err := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if err != nil {
		return "0"
	}
	return strings.TrimSpace(string(value))
}
