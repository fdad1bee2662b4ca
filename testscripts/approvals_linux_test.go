package testscripts

import (
	"regexp"
	"strings"
	"testing"
)

const askAboutSeq = "[[rule]]\nid = 'count'\ncommand = 'seq'\naction = 'ask'\nreason = 'it counts'\n"

func (d *desk) request(command string) (id string) {
	d.t.Helper()
	refused := d.run("-c", command)
	d.expect(refused, 126, "`gsh approve ")
	return regexp.MustCompile("`gsh approve (\\w+)`").FindStringSubmatch(refused.output)[1]
}

func TestOneOfManyCallsUsesAnApproval(t *testing.T) {
	d := newDesk(t, askAboutSeq)
	d.expect(d.run("approve", d.request("seq 4242 4242")), 0, "Approved")
	var calls []<-chan outcome
	for range 32 {
		calls = append(calls, d.start("-c", "seq 4242 4242"))
	}
	ran := 0
	for _, call := range calls {
		if got := <-call; got == (outcome{0, "4242\n"}) {
			ran++
		} else {
			d.expect(got, 126, "needs approval")
		}
	}
	if waiting := strings.Count(d.run("approve", "--json").output, `"state":"waiting"`); ran != 1 || waiting != 1 {
		t.Errorf("%d calls ran and %d requests wait, want 1 of each", ran, waiting)
	}
	d.expect(d.run("log", "--verify"), 0, "intact")
}

func TestPersonIsPrompted(t *testing.T) {
	d := newDesk(t, askAboutSeq)
	for _, test := range []struct {
		key, output string
		status      int
	}{{"y", "41\r\n42", 0}, {"n", "Nothing ran", 126}, {"\x03", "Nothing ran", 126}, {"a", "41\r\n42", 0}} {
		terminal, gsh := d.onTerminal("--human", "-c", "seq 41 42")
		terminal.Expect("/project", "seq 41 42", "it counts (rule count)", "[m]essage")
		terminal.Type(test.key)
		terminal.Expect(test.output)
		if _ = gsh.Wait(); gsh.ProcessState.ExitCode() != test.status || !terminal.Cooked() {
			t.Errorf("%q: %v; terminal restored: %v", test.key, gsh.ProcessState, terminal.Cooked())
		}
	}
	d.expect(d.run("-c", "seq 41 42"), 0, "41\n42")
	d.expect(d.run("log"), 0, "(terminal)")
}

func TestAgentWithATerminalIsNotPrompted(t *testing.T) {
	terminal, gsh := newDesk(t, askAboutSeq).onTerminal("-c", "seq 41 42")
	terminal.Type("y\n")
	terminal.Expect("ask the user to run `gsh approve")
	if _ = gsh.Wait(); gsh.ProcessState.ExitCode() != 126 || strings.Contains(terminal.Output(), "[y]es") {
		t.Errorf("%v: %q", gsh.ProcessState, terminal.Output())
	}
}

func TestWatch(t *testing.T) {
	d := newDesk(t, askAboutSeq)
	terminal, watch := d.onTerminal("watch")
	terminal.Expect("[q]uit")

	d.run("-c", ": '\x1b]0;title\a\u202e'")
	terminal.Expect("project", "\x1b[32mok", `\x1b]0;title`, `\u202e`)

	call := d.start("-c", "seq 11 12")
	terminal.Expect("seq 11 12", "it counts", "[l]ater")
	terminal.Type("y")
	d.expect(<-call, 0, "11\n12")
	terminal.Expect("approved by")

	call = d.start("-c", "seq 21 22")
	terminal.Expect("seq 21 22", "[l]ater")
	terminal.Type("m")
	terminal.Expect("Tell the agent")
	terminal.Type("quit counting\r")
	d.expect(<-call, 126, "quit counting")
	terminal.Expect("Watching")

	call = d.start("-c", "seq 31 32")
	terminal.Expect("\a", "just now", "seq 31 32", "[l]ater")
	terminal.Type("l")
	terminal.Expect("1 stale or put off")
	terminal.Type("r")
	terminal.Expect("seq 31 32", "[l]ater")

	// Once nobody watches, the call stops waiting.
	terminal.Type("q")
	d.expect(<-call, 126, "`gsh approve ")
	if err := watch.Wait(); err != nil || !terminal.Cooked() || strings.Contains(terminal.Output(), "title\a") || strings.Contains(terminal.Output(), "\u202e") {
		t.Errorf("%v; terminal restored: %v; output %q", err, terminal.Cooked(), terminal.Output())
	}
}

func TestLogIsColouredOnATerminal(t *testing.T) {
	d := newDesk(t, "")
	d.run("-c", "echo hello")
	for _, noColor := range []string{"", "1"} {
		d.env = append(d.env, "NO_COLOR="+noColor)
		terminal, _ := d.onTerminal("log")
		terminal.Expect("echo hello")
		if coloured := strings.Contains(terminal.Output(), "\x1b["); coloured != (noColor == "") {
			t.Errorf("NO_COLOR=%s: %q", noColor, terminal.Output())
		}
	}
}
