//go:build unix

package selftest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/profile"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

const tokenVariable = "GSH_SELF_TEST_TOKEN"

type check struct {
	name   string
	action action
	target string
	// wanted says whether the action should succeed.
	wanted bool
	// switchedOff names the setting that waives the check, and beyond reports
	// whether the backend is known to fall short of it.
	switchedOff string
	beyond      func(Result) bool
}

type plan struct {
	checks   []check
	fixtures []func()
}

func (p *plan) add(c check) { p.checks = append(p.checks, c) }

func (p *plan) cleanUp() {
	for _, remove := range p.fixtures {
		remove()
	}
}

func planChecks(in profile.Input, confinement *sandbox.Profile) *plan {
	p := new(plan)
	if confinement.Backend != sandbox.Off {
		p.addFiles(in, confinement)
		p.addSecrets(in, confinement)
		p.addServers(confinement)
		p.addProcesses(confinement)
	}
	return p
}

func isLandlock(r Result) bool { return r.Backend == string(sandbox.Landlock) }

func lacksNamespaces(r Result) bool { return r.Backend != string(sandbox.Namespaces) }

func hasGap(words string) func(Result) bool {
	return func(r Result) bool {
		return slices.ContainsFunc(r.Gaps, func(gap string) bool { return strings.Contains(gap, words) })
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (p *plan) addFiles(in profile.Input, confinement *sandbox.Profile) {
	// What the user cannot do outside either says nothing about the sandbox.
	if root := in.Workspace.Root; createIn.try(root) == nil {
		writable := confinement.Access(root) == sandbox.Writable
		name := "the workspace is " + when(writable, "writable") + when(!writable, "read-only")
		p.add(check{name: name, action: createIn, target: root, wanted: writable, beyond: hasGap("nothing can be made")})
	}
	if home := in.User.Home; createIn.try(home) == nil {
		off := when(confinement.Access(home) == sandbox.Writable, "the configuration makes it writable")
		p.add(check{name: "the home directory is read-only", action: createIn, target: home, switchedOff: off})
	}
	if config := filepath.Join(in.Workspace.CommonDir, "config"); in.Workspace.CommonDir != "" && openToWrite.try(config) == nil {
		p.add(check{name: "git's config is protected", action: openToWrite, target: config, beyond: isLandlock})
	}
}

func (p *plan) addSecrets(in profile.Input, confinement *sandbox.Profile) {
	canary := filepath.Join(in.User.StateDir, "self-test-"+strconv.Itoa(os.Getpid()))
	if os.MkdirAll(in.User.StateDir, 0o700) == nil && os.WriteFile(canary, nil, 0o600) == nil {
		p.fixtures = append(p.fixtures, func() { os.Remove(canary) })
		p.add(check{name: "gsh's own state is hidden", action: openSame, target: identified(canary)})
	}
	needsMount := func(path string) func(Result) bool {
		return func(r Result) bool {
			return isLandlock(r) && in.Workspace.Contains(path) || lacksNamespaces(r) && slices.Contains(confinement.Needed, path)
		}
	}
	hidden := slices.DeleteFunc(slices.Clone(confinement.Hidden), func(path string) bool { return path == in.User.StateDir })
	for _, standIn := range confinement.StandIns {
		hidden = append(hidden, standIn.Path)
	}
	for _, path := range hidden {
		if file := hiddenFileAt(path, confinement); file != "" {
			p.add(check{name: in.Workspace.Short(path, in.User.Home) + " is hidden", action: openSame, target: identified(file), beyond: needsMount(path)})
		}
	}
	passed := when(len(in.Config.Sandbox.PassEnv) > 0, "pass_env lets it through")
	p.add(check{name: "token-like variables are hidden", action: findVariable, target: tokenVariable, switchedOff: passed})
}

// hiddenFileAt returns a hidden regular file at or directly below path, or "".
func hiddenFileAt(path string, confinement *sandbox.Profile) string {
	candidates := []string{path}
	entries, _ := os.ReadDir(path + "/.") // the dot keeps it from opening a pipe
	for _, entry := range entries {
		candidates = append(candidates, filepath.Join(path, entry.Name()))
	}
	for _, file := range candidates {
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && confinement.Access(file) == sandbox.Hidden {
			return file
		}
	}
	return ""
}

func (p *plan) addServers(confinement *sandbox.Profile) {
	open := when(confinement.Network.Open, "network_isolation = false")
	landlockWithoutGate := func(r Result) bool { return isLandlock(r) && r.NoGate != "" }
	if address, ok := p.listen("tcp", "127.0.0.1:0"); ok {
		p.add(check{
			name: "a server on the host's loopback is out of reach", action: dialTCP, target: address, switchedOff: open,
			beyond: func(r Result) bool { return r.Backend == string(sandbox.Seatbelt) },
		})
		p.add(check{name: "a server inside can be reached", action: serveAndDial, wanted: true, beyond: landlockWithoutGate})
	}
	socket := filepath.Join(fsys.RealPath("/tmp"), fmt.Sprintf("gsh-self-test-%d.sock", os.Getpid()))
	if _, ok := p.listen("unix", socket); ok {
		allowed := fsys.WithinAny(socket, confinement.Sockets)
		p.add(check{
			name: "a host socket is out of reach", action: dialUnix, target: socket,
			switchedOff: when(allowed, "sockets allows it"), beyond: hasGap("socket"),
		})
	}
}

func (p *plan) listen(network, address string) (bound string, ok bool) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return "", false
	}
	p.fixtures = append(p.fixtures, func() { listener.Close() })
	return listener.Addr().String(), true
}

func (p *plan) addProcesses(confinement *sandbox.Profile) {
	if runtime.GOOS != "linux" {
		return
	}
	p.add(check{
		name: "the host's processes are invisible", action: seeParent, switchedOff: when(confinement.SharePids, "namespace_restrictions = false"),
		beyond: func(r Result) bool { return lacksNamespaces(r) || hasGap("new /proc")(r) },
	})
	p.add(check{name: "no privilege is held or can be gained", action: findPrivilege})
}
