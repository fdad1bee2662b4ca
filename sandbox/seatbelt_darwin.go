package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/seatbelt"
)

type seatbeltBackend struct{}

func mechanismOf(backend Backend) mechanism {
	if backend == Seatbelt {
		return seatbeltBackend{}
	}
	return nil
}

func (seatbeltBackend) probe(*keeper) error {
	args := seatbelt.Generate(seatbelt.Rules{}).Command("/usr/bin/true")
	if output, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed, as it does inside another sandbox: %w: %s", args[0], err, strings.TrimSpace(string(output)))
	}
	return nil
}

// keepName runs a program under another argv[0], which sandbox-exec cannot.
// With -p, bash reads no start-up file and takes no function from the environment.
const keepName = `name=$1; shift; exec -a "$name" "$@"`

func (seatbeltBackend) confine(l *launch) error {
	p := l.profile
	rules := seatbelt.Rules{
		Hidden: append(withTargets(p, hiddenPaths(p)), p.Awaited...), Protected: withTargets(p, p.Protected), Readable: withTargets(p, p.Readable),
		Writable: withTargets(p, p.Writable), Sockets: reachableSockets(p), Devices: p.Devices,
		OwnSocket: l.Socket, OpenNetwork: p.Network.Open, Tag: rand.Text(),
		Keychain: p.Access(fsys.RealPath(filepath.Join(os.Getenv("HOME"), "Library/Keychains"))) != Hidden,
	}
	if terminal := terminalOf(l.descriptors()); terminal != "" {
		rules.Devices = append(slices.Clip(rules.Devices), terminal)
	}
	env := environ.List(l.Env).Without(func(name string) bool { return strings.HasPrefix(name, "DYLD_") })
	if private := privateTemp(p); private != "" {
		rules.Sockets = append(rules.Sockets, private)
		env = env.With("TMPDIR", private).With("TMUX_TMPDIR", private)
	}
	// Compilers keep their module caches in the folder beside the user's temp folder.
	if user, ok := strings.CutSuffix(sharedTemps()[0], "/T"); ok && fsys.Within(user, "/private/var/folders") && p.Access(user+"/T") == Writable {
		rules.Writable = append(rules.Writable, user+"/C")
	}
	l.Args = seatbelt.Generate(rules).Command(append([]string{"/bin/bash", "-p", "-c", keepName, "gsh", l.Args[0], l.Path}, l.Args[1:]...)...)
	l.Path, l.Env = seatbelt.Program, env
	return nil
}

func (seatbeltBackend) gaps(p *Profile) []string {
	return append(seatbelt.Weaknesses(p.Network.Open), neededGaps(p)...)
}

// terminalOf returns the path of the terminal on a standard descriptor, or "".
func terminalOf(fds []int) string {
	for _, fd := range fds[:min(len(fds), 3)] {
		var opened, named unix.Stat_t
		if unix.Fstat(fd, &opened) != nil || opened.Mode&unix.S_IFMT != unix.S_IFCHR {
			continue
		}
		path := fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(opened.Rdev)))
		if unix.Stat(path, &named) == nil && named.Rdev == opened.Rdev {
			return path
		}
	}
	return ""
}
