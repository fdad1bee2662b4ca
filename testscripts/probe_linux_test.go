package testscripts

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"gsh/internal/kernel/landlock"
	"gsh/internal/kernel/seccomp"
)

// Under the name netprobe, the test binary makes the system calls that no
// ordinary tool makes on its own. `need netprobe` puts it on PATH.
func init() {
	if filepath.Base(os.Args[0]) == "netprobe" {
		if err := probe(os.Args[1], os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, "netprobe:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	abilities["netprobe"] = func(ts *testscript.TestScript) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		dir := filepath.Join(ts.Getenv("WORK"), "probe")
		ts.Setenv("PATH", dir+":"+ts.Getenv("PATH"))
		return errors.Join(os.Mkdir(dir, 0o755), os.Symlink(self, filepath.Join(dir, "netprobe")))
	}
	abilities["landlock"] = func(*testscript.TestScript) error {
		_, err := landlock.Available()
		return err
	}
	commands["landlockabi"] = forceLandlockABI
	commands["freeport"] = freePort
	commands["serveunix"] = serveUnix
}

func probe(what string, args []string) error {
	switch what {
	case "dial": // NETWORK ADDRESS: prints the answer to an HTTP request, made without a proxy
		return greet(args[0], args[1])
	case "get": // URL AUTHORIZATION: fetches it as a Go program does
		request, _ := http.NewRequest(http.MethodGet, args[0], nil)
		request.Header.Set("Authorization", args[1])
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	case "listen", "echo": // NETWORK ADDRESS: serves for a minute, or answers one request of its own
		listener, err := net.Listen(args[0], args[1])
		if err != nil {
			return err
		}
		go answerAll(listener, "hello from inside")
		if what == "echo" {
			defer listener.Close()
			return greet(args[0], listener.Addr().String())
		}
		time.Sleep(time.Minute)
	case "udp": // sends a datagram to itself
		conn, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err == nil {
			_, err = conn.WriteTo([]byte("x"), conn.LocalAddr())
		}
		return err
	case "syscalls":
		printSystemCalls()
	case "truncate": // PATH: succeeds if either way of emptying a file without writing it does
		if _, err := os.OpenFile(args[0], os.O_RDONLY|os.O_TRUNC, 0); err != nil {
			return os.Truncate(args[0], 0)
		}
	case "hold": // MEBIBYTES: uses that much memory for a few seconds
		size, _ := strconv.Atoi(args[0])
		block := make([]byte, size<<20)
		for i := 0; i < len(block); i += 4096 {
			block[i] = 1
		}
		time.Sleep(5 * time.Second)
		runtime.KeepAlive(block)
	case "without-userns": // PROGRAM ARG...: runs it as a container's default filter would
		return runWithoutUserNamespaces(args)
	default:
		return errors.New("unknown probe " + what)
	}
	return nil
}

func answerAll(listener net.Listener, text string) {
	_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, text) }))
}

func greet(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	fmt.Fprint(conn, "GET / HTTP/1.0\r\n\r\n")
	n, err := io.Copy(os.Stdout, conn)
	if err == nil && n == 0 {
		return io.ErrUnexpectedEOF
	}
	return err
}

// printSystemCalls only creates sockets, and passes arguments that would fail anyway.
func printSystemCalls() {
	call := func(name string, trap uintptr, a, b, c uintptr) {
		result := "ok"
		if _, _, errno := unix.Syscall(trap, a, b, c); errno != 0 {
			result = unix.ErrnoName(errno)
		}
		fmt.Println(name, result)
	}
	const invalid = ^uintptr(0)
	call("tiocsti", unix.SYS_IOCTL, invalid, unix.TIOCSTI, 0)
	call("tioclinux", unix.SYS_IOCTL, invalid, unix.TIOCLINUX, 0)
	call("io_uring", unix.SYS_IO_URING_SETUP, 0, 0, 0)
	call("keyctl", unix.SYS_KEYCTL, invalid, 0, 0)
	call("bpf", unix.SYS_BPF, invalid, 0, 0)
	call("vsock", unix.SYS_SOCKET, unix.AF_VSOCK, unix.SOCK_STREAM, 0)
	call("mptcp", unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)
	call("raw", unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_ICMP)
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		fmt.Println("tcp", err)
		return
	}
	_ = unix.BindToDevice(fd, "")
	device, _ := unix.GetsockoptString(fd, unix.SOL_SOCKET, unix.SO_BINDTODEVICE)
	fmt.Printf("tcp tied to %q\n", device)
}

func runWithoutUserNamespaces(args []string) error {
	newUser := []seccomp.Test{seccomp.HasAny(0, unix.CLONE_NEWUSER)}
	if _, err := seccomp.Compile(
		seccomp.Rule{Syscall: unix.SYS_UNSHARE, When: newUser, Action: seccomp.Errno(unix.EPERM)},
		seccomp.Rule{Syscall: unix.SYS_CLONE, When: newUser, Action: seccomp.Errno(unix.EPERM)},
		seccomp.Rule{Syscall: unix.SYS_CLONE3, Action: seccomp.Errno(unix.ENOSYS)},
		seccomp.Rule{Syscall: unix.SYS_PIDFD_GETFD, Action: seccomp.Errno(unix.EPERM)},
	).Install(unix.SECCOMP_FILTER_FLAG_TSYNC); err != nil {
		return err
	}
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, args, os.Environ())
}

const abiVariable = "GSH_TEST_LANDLOCK_ABI"

// limitedGsh is a build that obeys abiVariable. No release does.
var limitedGsh = sync.OnceValues(func() (dir string, err error) {
	dir = filepath.Join(scratch, "limited")
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-X gsh/internal/kernel/landlock.limitVariable="+abiVariable,
		"-o", filepath.Join(dir, "gsh"), "gsh/cmd/gsh")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return dir, nil
})

// landlockabi N makes gsh see no later Landlock ABI than N, and ends the script
// early on a kernel that has not even that.
func forceLandlockABI(ts *testscript.TestScript, _ bool, args []string) {
	wanted, err := strconv.Atoi(args[0])
	ts.Check(err)
	if abi, _ := landlock.Available(); int(abi) < wanted {
		ts.Value(skipKey{}).(func(...any))("the kernel's Landlock ABI is below " + args[0])
	}
	dir, err := limitedGsh()
	ts.Check(err)
	ts.Setenv("PATH", dir+":"+ts.Getenv("PATH"))
	ts.Setenv(abiVariable, args[0])
}

// freeport NAME sets the variable to a loopback port that nothing listens on.
func freePort(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv(args[0], strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	ts.Check(listener.Close())
}

// serveunix ADDRESS is like serve, on a socket file or an abstract @name.
func serveUnix(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("unix", args[0])
	ts.Check(err)
	go answerAll(listener, "hello from the host")
	ts.Defer(func() { listener.Close() })
}
