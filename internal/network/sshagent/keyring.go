//go:build unix

package sshagent

import (
	"io"
	"os/exec"
	"syscall"
)

// loadAndWait runs under ssh-agent, and ends it when its own input ends: at the
// latest when gsh dies. With no terminal, a key that wants a passphrase is skipped.
const loadAndWait = `for key; do SSH_ASKPASS_REQUIRE=never ssh-add -q "$key" </dev/null; done; echo; read -r _; kill "$SSH_AGENT_PID"`

// StartKeyring has OpenSSH's ssh-agent, at program, hold key files at a socket until it is closed.
func StartKeyring(program, socket string, env, keyFiles []string) (io.Closer, error) {
	agent := exec.Command(program, append([]string{"-a", socket, "/bin/sh", "-c", loadAndWait, "sh"}, keyFiles...)...)
	agent.Dir, agent.Env, agent.SysProcAttr = "/", env, &syscall.SysProcAttr{Setsid: true}
	lifeline, err := agent.StdinPipe()
	if err != nil {
		return nil, err
	}
	loaded, err := agent.StdoutPipe()
	if err == nil {
		err = agent.Start()
	}
	if err != nil {
		return nil, err
	}
	_, err = loaded.Read(make([]byte, 1))
	go func() { _ = agent.Wait() }()
	return lifeline, err
}
