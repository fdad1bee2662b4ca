package testscripts

import (
	"os/exec"
	"testing"

	"gsh/internal/dev/ptytest"
)

func newAgentDesk(t *testing.T, programs ...string) *desk {
	d := newDesk(t, "")
	d.need("gate")
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && mustHave(err) {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
	d.env = append(d.env, "AI_AGENT=test", "TERM=xterm")
	return d
}

func TestAPagerOnAnAgentsTerminalIsEnded(t *testing.T) {
	d := newAgentDesk(t, "less")
	s := d.seatIn(d.project, "gsh", "-c", "seq 500 | less; exit 7")
	s.Expect("gsh: waiting for keys: less")
	s.exits(7)
}

func TestAPasswordPromptOnAnAgentsTerminalIsEnded(t *testing.T) {
	d := newAgentDesk(t, "python3")
	s := d.seatIn(d.project, "gsh", "-c", "python3 -c 'import getpass; getpass.getpass()'; exit 7")
	s.Expect("gsh: waiting for a password")
	s.exits(7)
}

func TestAQuestionOnAnAgentsTerminalCanStillBeAnswered(t *testing.T) {
	d := newAgentDesk(t)
	s := d.seatIn(d.project, "gsh", "-c", "read status; exit $status")
	s.Expect("gsh: waiting for input")
	s.Type("7\r")
	s.exits(7)
}

func TestACapturedCallLeavesTheAgentsTerminalAlone(t *testing.T) {
	d := newAgentDesk(t)
	agent := exec.Command("sh", "-c", `said=$(gsh -c 'read line; echo "read $?"; echo x >/dev/tty; echo "tty $?"' 2>/dev/null); echo $said; : </dev/tty`)
	agent.Dir, agent.Env = d.project, d.env
	s := seat{ptytest.Open(t), t, agent}
	s.Start(agent)
	s.Expect("read 1 tty 1")
	s.exits(0)
}
