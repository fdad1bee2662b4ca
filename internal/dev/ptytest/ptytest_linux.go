package ptytest

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Terminal is a pseudo-terminal, 100 columns by 40 rows, with the test at its keyboard.
type Terminal struct {
	// TTY is the side that a program uses.
	TTY *os.File

	t      testing.TB
	master *os.File
	mutex  sync.Mutex
	output string
	// matched is how much of output Expect has gone past.
	matched int
}

// Open returns a terminal that is closed with the test.
func Open(t testing.TB) *Terminal {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	check(err)
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 100}))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	check(err)
	tty, err := os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	p := &Terminal{TTY: tty, t: t, master: os.NewFile(uintptr(fd), "pty")}
	t.Cleanup(func() {
		p.HangUp()
		tty.Close()
	})
	go func() {
		for buffer := make([]byte, 64<<10); ; {
			n, err := p.master.Read(buffer)
			if err != nil {
				return
			}
			p.mutex.Lock()
			p.output += string(buffer[:n])
			p.mutex.Unlock()
		}
	}()
	return p
}

// Start runs a program with this as its controlling terminal, until the test ends.
func (p *Terminal) Start(program *exec.Cmd) {
	p.t.Helper()
	program.Stdin, program.Stdout, program.Stderr = p.TTY, p.TTY, p.TTY
	program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := program.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		_ = program.Process.Kill() // it has usually ended
		_ = program.Wait()
	})
}

// Type sends keys.
func (p *Terminal) Type(keys string) {
	p.t.Helper()
	if _, err := p.master.WriteString(keys); err != nil {
		p.t.Fatal(err)
	}
}

// Expect waits for each text to be printed, after the one last expected.
func (p *Terminal) Expect(texts ...string) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); len(texts) > 0; {
		rest := p.Output()[p.matched:]
		if i := strings.Index(rest, texts[0]); i >= 0 {
			p.matched, texts = p.matched+i+len(texts[0]), texts[1:]
			continue
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%q was not printed; got %q", texts[0], rest)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Output returns all that has been printed.
func (p *Terminal) Output() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output
}

// Cooked reports whether the terminal echoes and reads whole lines, as it did at first.
func (p *Terminal) Cooked() bool {
	modes, err := unix.IoctlGetTermios(int(p.TTY.Fd()), unix.TCGETS)
	return err == nil && modes.Lflag&(unix.ECHO|unix.ICANON|unix.ISIG) == unix.ECHO|unix.ICANON|unix.ISIG
}

// HangUp closes the terminal's window.
func (p *Terminal) HangUp() { p.master.Close() }
