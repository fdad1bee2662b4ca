//go:build unix

package selftest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
)

// Inside is the wire.SelfTest role. It prints a line for each action: why that
// failed, or nothing.
func Inside(args []string) int {
	const socket = 3
	if len(args) == 0 {
		return wire.StatusSyntax
	}
	offerGate(wire.NewConn(socket), args[0] == wire.WithGate)
	for args = args[1:]; len(args) >= 2; args = args[2:] {
		if err := action(args[0]).try(args[1]); err != nil {
			fmt.Print(safetext.Line(err.Error()))
		}
		fmt.Println()
	}
	return 0
}

// action is something that a confined process tries.
type action string

const (
	createIn      action = "create"
	openToWrite   action = "write"
	openSame      action = "read"
	findVariable  action = "variable"
	dialTCP       action = "tcp"
	dialUnix      action = "unix"
	serveAndDial  action = "serve"
	seeParent     action = "parent"
	findPrivilege action = "privilege"
)

var errAbsent = errors.New("there is none")

func (a action) try(target string) error {
	switch a {
	case createIn:
		return createNameless(target)
	case openToWrite:
		return closed(os.OpenFile(target, os.O_WRONLY|unix.O_NONBLOCK, 0))
	case openSame:
		_, path, _ := strings.Cut(target, " ")
		if identified(path) != target {
			return errAbsent
		}
		return closed(os.Open(path))
	case findVariable:
		return found(os.Getenv(target) != "")
	case dialTCP, dialUnix:
		return closed(net.DialTimeout(string(a), target, 5*time.Second))
	case serveAndDial:
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		return dialTCP.try(listener.Addr().String())
	case seeParent:
		return found(os.Getppid() != 0)
	case findPrivilege:
		return found(isPrivileged())
	}
	return fmt.Errorf("unknown action %q", a)
}

func found(present bool) error {
	if present {
		return nil
	}
	return errAbsent
}

func closed[T interface{ Close() error }](opened T, err error) error {
	if err == nil {
		opened.Close()
	}
	return err
}

// identified puts a file's identity before its path, to tell it from a mask.
func identified(path string) string {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat) // a missing file has no identity
	return fmt.Sprintf("%d:%d %s", stat.Dev, stat.Ino, path)
}

// createNameless leaves no trace where the system allows, so that no watcher wakes.
func createNameless(dir string) error {
	if namelessFile != 0 {
		if err := closed(os.OpenFile(dir, namelessFile|os.O_WRONLY, 0o600)); !errors.Is(err, unix.EOPNOTSUPP) {
			return err
		}
	}
	file, err := os.CreateTemp(dir, ".gsh-self-test")
	if err != nil {
		return err
	}
	file.Close()
	return os.Remove(file.Name())
}

func isPrivileged() bool {
	const sysAdmin, netAdmin, sysPtrace = 21, 12, 19
	status, _ := os.ReadFile("/proc/self/status")
	_, permitted, _ := strings.Cut(string(status), "CapPrm:\t")
	permitted, _, _ = strings.Cut(permitted, "\n")
	held, err := strconv.ParseUint(permitted, 16, 64)
	return err != nil || held&(1<<sysAdmin|1<<netAdmin|1<<sysPtrace) != 0 || !strings.Contains(string(status), "NoNewPrivs:\t1")
}
