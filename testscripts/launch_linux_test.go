package testscripts

import (
	"os/exec"
	"strings"
	"testing"

	"gsh/internal/dev/ptytest"
)

// fullScreen takes keys as a full-screen agent does, and runs commands on a terminal of their own.
const fullScreen = `import os, pty, signal, subprocess, sys
signal.signal(signal.SIGINT, lambda *_: os.write(1, b"interrupted\n"))
signal.signal(signal.SIGCONT, lambda *_: os.write(1, b"continued\n"))
print("holds", os.tcgetpgrp(0) == os.getpgrp())
for line in sys.stdin:
    if line == "escape\n":
        try:
            open(os.path.expanduser("~/escaped"), "w")
        except OSError:
            print("was refused")
    elif line == "detached\n":
        print("gave", subprocess.run(["/bin/sh", "-c", "echo over the screen >/dev/tty"], capture_output=True).returncode != 0)
    elif line == "terminal\n":
        pid, master = pty.fork()
        if pid == 0:
            os.execv("/bin/bash", ["bash", "-c", "echo own >/dev/tty; exec sleep 60"])
        print("saw", os.read(master, 3).decode())
        os.write(master, b"\x03")
        print("ended by", os.WTERMSIG(os.waitpid(pid, 0)[1]))
    else:
        open("made", "w").write("x\n")
        sys.exit(4)
`

func TestLaunchOnTerminal(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil || ownGate() != nil {
		t.Skip("it needs python3, and a gate of its own")
	}
	d := newDesk(t, "")
	d.write("project/agent.py", fullScreen)
	if !strings.Contains(d.run("sandbox").output, "namespaces") {
		t.Skip("it needs the namespaces backend")
	}
	terminal, shell := ptytest.Open(t), exec.Command("bash", "--norc", "-i")
	shell.Dir, shell.Env = d.project, append(d.env, "PS1=prompt> ", "GSH_SESSION=")
	terminal.Start(shell)
	for _, step := range [][2]string{
		{gshPath + " launch python3 agent.py\n", "holds True"},
		{"\x03", "interrupted"},
		{"escape\n", "was refused"},
		{"detached\n", "gave True"},
		{"terminal\n", "ended by 2"},
		{"\x1a", "Stopped"},
		{"fg\n", "continued"},
		{"\x03", "interrupted"},
	} {
		terminal.Type(step[0])
		terminal.Expect(step[1])
	}
	if screen := terminal.Output(); strings.Contains(screen, "gsh:") || strings.Contains(screen, "over the screen") || !strings.Contains(screen, "saw own") {
		t.Errorf("the agent's screen is %q", screen)
	}
	terminal.Type("quit\n")
	terminal.Expect("gsh: 1 file changed", "gsh undo --session=", "prompt> ")
	terminal.Type("echo status=$?; exit\n")
	terminal.Expect("status=4")
	_ = shell.Wait() // it has said how the launch ended
}
