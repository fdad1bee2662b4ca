//go:build unix

package supervisor

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"gsh/internal/network/proxy"
	"gsh/internal/network/sshagent"
	"gsh/internal/profile"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// agentOffer is the ssh agent of a process that is granted the user's keys.
type agentOffer struct {
	// socket is empty when there is none.
	socket string

	mu   sync.Mutex
	open []io.Closer
}

// offerAgent starts one if the call may have it. Only that call's sandbox shows the socket.
func (g *guard) offerAgent(in profile.Input) error {
	if !in.HasLogin(sensitive.SSH) || !in.Config.Sandbox.Enabled || in.Grant.NoSandbox || g.decider.Load().Preview {
		return nil
	}
	socket := agentSocket(in)
	if socket == "" {
		g.warnOnce(policy.Warning{Key: "ssh-agent", Text: "your ssh keys cannot be used, because the path of " + in.User.StateDir +
			" is too long for a socket; point XDG_STATE_HOME at a shorter one"})
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(socket), 0o700) // Listen reports it
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return fmt.Errorf("cannot offer the ssh agent: %w", err)
	}
	g.ssh.socket, g.ssh.open = socket, []io.Closer{listener}
	agent := &sshagent.Agent{Upstreams: []func() string{
		func() string { return in.Env.Get("SSH_AUTH_SOCK") },
		sync.OnceValue(func() string { return g.holdKeyFiles(socket + "k") }),
	}}
	go proxy.AcceptEach(listener, agent.Serve)
	return nil
}

// agentSocket names a new socket where commands can neither see nor replace it. It returns
// "" if no such place has a path that is short enough, which ssh too must be able to connect to.
func agentSocket(in profile.Input) string {
	places := []string{filepath.Join(in.User.StateDir, "ssh")}
	if dir := in.Env.Get("XDG_RUNTIME_DIR"); runtime.GOOS == "linux" && !in.Owner().CommandsCanChange(dir) {
		places = append(places, filepath.Join(fsys.RealPath(dir), "gsh"))
	}
	for _, dir := range places {
		// The key files' agent adds a letter to the name.
		if socket := filepath.Join(dir, rand.Text()[:10]); len(socket)+1 < len(syscall.RawSockaddrUnix{}.Path) {
			return socket
		}
	}
	return ""
}

// holdKeyFiles returns the socket of an agent that has the user's key files, or "".
func (g *guard) holdKeyFiles(socket string) string {
	files := sshagent.KeyFiles(g.here.User.Home)
	if len(files) == 0 {
		return ""
	}
	program, env, err := g.profileInput().Owner().Installed("ssh-agent")
	var keyring io.Closer
	if err == nil {
		keyring, err = sshagent.StartKeyring(program, socket, env, files)
	}
	if err != nil {
		g.warn("the keys in ~/.ssh cannot be used: %v", err)
		return ""
	}
	g.ssh.mu.Lock()
	defer g.ssh.mu.Unlock()
	g.ssh.open = append(g.ssh.open, keyring)
	return socket
}

func (o *agentOffer) withdraw() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, each := range o.open {
		each.Close()
	}
	o.open = nil
}
