package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/landlock"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/proctree"
	"gsh/sandbox/internal/spawn"
)

type landlockBackend struct{}

func (landlockBackend) probe(k *keeper) error {
	abi, err := landlock.Available()
	if err != nil {
		return err
	}
	ruleset, _, err := abi.Ruleset(landlock.Rules{})
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	var trial launch
	restrict(&trial.steps, ruleset)
	harden(&trial)
	if _, err := trial.steps.Run(); err != nil {
		return err
	}
	// With the sandbox's mark, the proxy counts as one of the sandbox's own servers.
	if resource, limit := landlock.NewMark(k.mark, "").Limit(); unix.Setrlimit(resource, limit) != nil {
		k.notes = append(k.notes, "a process that clears its environment and leaves its parent is no longer found: the limit on file locks is not unlimited")
	}
	return nil
}

func (landlockBackend) confine(l *launch) error {
	abi, err := landlock.Available()
	if err != nil {
		return err
	}
	p := l.profile
	makeGrantedFiles(p)
	private := privateTemp(p)
	rules := landlock.Rules{
		Paths: landlockPaths(p), Sockets: openSockets(p, private), Network: landlockNetwork(p),
		OwnSignals: l.gated && landlock.CanMark() && !p.SharePids, Inherited: l.Files, Ports: append(p.Network.LoopbackPorts(), l.proxyEndpoint().Port),
	}
	ruleset, split, err := abi.Ruleset(rules)
	if err != nil {
		return err
	}
	l.cleanUp = append(l.cleanUp, func() { unix.Close(ruleset) })
	l.needsHeir = l.gated && l.Heir.Name != ""
	l.Env = withPrivateTemp(l.Env, private, split)
	if rules.Network == landlock.Brokered {
		// Over TCP, which the gate sees, and with each name as it was written.
		l.Env = environ.List(l.Env).With("RES_OPTIONS", "use-vc ndots:0")
	}

	if landlock.CanMark() {
		resource, limit := landlockMark(l.mark).Limit()
		l.steps.Call("mark the call's processes", unix.SYS_PRLIMIT64, spawn.Int(0), spawn.Int(resource), spawn.Pointer(limit))
	}
	if err := shedCapabilities(&l.steps); err != nil {
		return err
	}
	restrict(&l.steps, ruleset)
	harden(l, abi.Filter(rules.Network)...)
	return nil
}

// makeGrantedFiles makes the expected files that lie in a folder where
// Landlock lets nothing be made. It can grant only a file that exists.
func makeGrantedFiles(p *Profile) {
	for _, path := range p.Expected {
		if slices.Contains(landlockPaths(p).Split(), filepath.Dir(path)) {
			if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666); err == nil { // else the command meets the error
				file.Close()
			}
		}
	}
}

func restrict(plan *spawn.Plan, ruleset int) {
	forbidNewPrivileges(plan)
	plan.Call("enter the Landlock domain", unix.SYS_LANDLOCK_RESTRICT_SELF, spawn.Int(ruleset))
}

// shedCapabilities needs no right to the bounding set: under no_new_privs an
// exec cannot give back what was dropped, not even to root.
func shedCapabilities(plan *spawn.Plan) error {
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(header, &held[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	var kept uint32
	if os.Geteuid() == 0 {
		kept = held[0].Permitted & (rootKeeps &^ (1 << unix.CAP_SETFCAP))
	}
	plan.Call("drop capabilities", unix.SYS_CAPSET, spawn.Pointer(header), spawn.Pointer(&[2]unix.CapUserData{{Effective: kept, Permitted: kept}}))
	return nil
}

func landlockNetwork(p *Profile) landlock.Network {
	switch {
	case p.Network.Open:
		return landlock.Open
	case p.Gated && landlock.CanMark() && canListen():
		return landlock.Brokered
	}
	return landlock.Ports
}

func hasGate(p *Profile) bool { return p.Gated && canListen() }

// canListen reports whether a child will be able to install the gate.
var canListen = sync.OnceValue(func() bool {
	if mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); err == nil && mode == 0 {
		return true
	}
	var trial spawn.Plan
	forbidNewPrivileges(&trial)
	installFilter(&trial, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, nil)
	_, err := trial.Run()
	return err == nil
})

// landlockPaths leaves out what is stricter than the project around it. Landlock
// could protect that only by letting no file be made in the folders above.
func landlockPaths(p *Profile) landlock.Paths {
	projects := append(projectsOf(p), p.StateFolders...)
	enforceable := func(paths []string) (kept []string) {
		for _, path := range paths {
			inProject := slices.ContainsFunc(projects, func(root string) bool { return path != root && fsys.Within(path, root) })
			if !inProject || fsys.Within(p.Home.Dir, path) {
				kept = append(kept, path)
			}
		}
		return kept
	}
	// Hiding everything else in /dev keeps root off the disks.
	devices := []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm"}
	readOnly := slices.DeleteFunc(slices.Clone(p.Protected), func(path string) bool { return p.Access(filepath.Dir(path)) != Writable })
	return landlock.Paths{
		Hidden:   slices.Concat(enforceable(withTargets(p, hiddenPaths(p))), p.Awaited, []string{"/dev"}),
		ReadOnly: slices.Concat(enforceable(withTargets(p, slices.Concat(readOnly, p.Readable))), []string{"/proc", "/sys"}),
		Writable: slices.Concat(withTargets(p, slices.Concat(p.Writable, p.Devices)), devices),
	}
}

// projectsOf returns the workspace's writable folders, unless they hold the home directory.
func projectsOf(p *Profile) []string {
	home := fsys.RealPath(os.Getenv("HOME"))
	return slices.DeleteFunc(append([]string{p.Home.Workspace}, p.Writable...), func(root string) bool {
		if root == "" || fsys.Within(home, root) || p.Access(root) != Writable {
			return true
		}
		isRepository := unix.Access(root+"/.git", unix.F_OK) == nil || unix.Access(root+"/HEAD", unix.F_OK) == nil
		return root != p.Home.Workspace && (!isRepository || slices.Contains(sharedTemps(), root))
	})
}

// withPrivateTemp gives commands folders that they can use, in place of the host's.
func withPrivateTemp(env environ.List, private string, split []string) environ.List {
	if private == "" {
		return env
	}
	if slices.Contains(split, filepath.Dir(private)) {
		env = env.With("TMPDIR", private)
	}
	return env.With("XDG_RUNTIME_DIR", private).With("TMUX_TMPDIR", private)
}

func (landlockBackend) gaps(p *Profile) []string {
	abi, _ := landlock.Available()
	gaps := append(abi.Weaknesses(landlockNetwork(p)), neededGaps(p)...)
	gaps = append(gaps, yamaGaps("2")...)
	if p.SharePids || !hasGate(p) {
		gaps = append(gaps, "the user's other processes can be signalled: that needs the gate, and namespace_restrictions")
	}
	if split := landlockPaths(p).Split(); len(split) > 0 {
		gaps = append(gaps, "nothing can be made or removed directly in "+strings.Join(split, ", ")+", since hidden or protected paths lie below")
	}
	if p.Network.Open {
		gaps = append(gaps, "the network is open: network_isolation is off")
	}
	if os.Geteuid() == 0 {
		gaps = append(gaps, "as root, commands can read every file that is not hidden")
	}
	return append([]string{fmt.Sprintf("Landlock ABI %d is in use, which cannot do all that namespaces do", abi)}, gaps...)
}

// landlockMark takes a keeper's mark, or a call's, which is twice as long.
func landlockMark(mark string) landlock.Mark {
	const keeperPart = 26 // rand.Text
	if len(mark) < keeperPart {
		return landlock.Mark{}
	}
	return landlock.NewMark(mark[:keeperPart], mark[keeperPart:])
}

// carrying selects the processes with a mark in their limits or their environment.
func carrying(mark string) func(pid int) bool {
	inLimits, inEnvironment := landlockMark(mark), proctree.Carrying(mark)
	if inEnvironment == nil {
		return nil
	}
	return func(pid int) bool { return inLimits.On(pid) || inEnvironment(pid) }
}

func fromSameUser(client net.Conn) bool { return landlock.FromSameUser(client) }
