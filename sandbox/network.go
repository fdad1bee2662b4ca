//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
	"gsh/sandbox/internal/netkeeper"
)

// startNetwork runs once in the keeper.
func (k *keeper) startNetwork() (err error) {
	config := netkeeper.Config{Host: newSocket, Vouch: fromSameUser, HostEnv: k.hostEnv}
	if k.spaces != nil {
		config.Inside, config.Init = k.spaces.socket, k.spaces.init.pid
	}
	k.network, err = netkeeper.Start(config)
	return err
}

// joinNetwork lets a call use the network, and returns the caller's end of its uplink.
func (k *keeper) joinNetwork(call *keptCall, n Network) (uplink int, err error) {
	call.network, uplink, err = k.network.Open(netkeeper.Settings{
		Access:   proxy.Access{Allow: n.Allow, Granted: n.Granted, HostPorts: n.HostPorts},
		Borrowed: n.LoopbackPorts(), Publish: n.Publish, AutoPublish: n.AutoPublish,
		Credentials: n.Credentials, Roots: n.Roots, TrustDir: n.TrustDir,
		Members: func() (pids []int) {
			for _, member := range call.members() {
				pids = append(pids, member.Pid)
			}
			return pids
		},
	})
	return uplink, err
}

// portsToBorrow adds the granted ports to the configured ones where no gate can
// lead to them. All calls then see them, so one program's own grant is left out.
func (p *Profile) portsToBorrow() []uint16 {
	granted := Network{Allow: p.Network.Granted}.LoopbackPorts()
	if len(granted) == 0 || p.Apart || p.Gated && canListen() {
		return p.Network.HostPorts
	}
	excepted, _ := hostpattern.ParseList(p.Network.Allow) // the proxy reports a bad pattern
	return append(slices.DeleteFunc(granted, func(port uint16) bool {
		return excepted.Denies(hostpattern.Target{Name: "localhost", Port: port}) || slices.Contains(p.Network.Publish, port)
	}), p.Network.HostPorts...)
}

func (l *launch) proxyEndpoint() proxy.Endpoint {
	digits, login, _ := strings.Cut(l.networkAddress, " ")
	port, _ := strconv.ParseUint(digits, 10, 16)
	e := proxy.Endpoint{Port: uint16(port), Allow: l.profile.Network.Allow, Granted: l.profile.Network.Granted, Self: l.self}
	e.Call, e.Secret, _ = strings.Cut(login, " ")
	e.Gated = sync.OnceValue(func() bool { return l.profile.Gated && canListen() })
	return e
}

// pointAtProxy runs in the caller, before a launch with a closed network.
func pointAtProxy(l *launch) {
	if l.Env = proxy.Environ(l.Env, l.proxyEndpoint()); l.bundle != "" {
		l.Env = credential.Environ(l.Env, l.bundle)
	}
}

// blockReporter listens on the uplink of a Command that has none of its own.
type blockReporter struct {
	report func(Blocked)
	told   map[string]bool
}

func (r blockReporter) Refused(refusal proxy.Refusal) {
	if r.report != nil && !r.told[refusal.Host] {
		r.told[refusal.Host] = true
		r.report(Blocked{Host: refusal.Host, Reason: refusal.Reason, Allow: refusal.Allow})
	}
}

func (r blockReporter) Warn(text string) {
	if r.report != nil {
		r.report(Blocked{Reason: text})
	}
}

func (blockReporter) Value(_, _ string) string   { return "" }
func (blockReporter) Withheld(proxy.Withholding) {}
func (blockReporter) Used([]proxy.Use)           {}
func (blockReporter) Serving(uplink.Server)      {}

// runProxyCommand exits when this process is ssh's ProxyCommand.
func runProxyCommand() {
	if len(os.Args) < 2 || os.Args[1] != proxy.ConnectFlag {
		return
	}
	if err := proxy.Connect(os.Args[2:], os.Environ(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "gsh:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
