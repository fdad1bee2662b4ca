package testscripts

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// ready prints once it is the terminal's foreground job, and then copies a line.
const ready = `/bin/sh -c 'echo re""ady; read line; echo "got $line"'`

func TestCommandsOfSeveralLines(t *testing.T) {
	s := newSeatDesk(t).sit("gsh")
	for _, line := range []string{"for x in a b; do", "cat <<END", "[$x]!", "END"} {
		s.enter(line)
		s.Expect("more> ")
	}
	s.run("done", 0, "[a]!", "[b]!")
	s.run("\x1b[A", 0, "[a]!", "[b]!")
	s.enter("echo 'never")
	s.Expect("more> ")
	s.Type("\x03")
	s.prompt(130)
	s.run("\x1b[200~echo p$((1))\recho p$((2))\x1b[201~", 0, "p1", "p2")
}

func TestErrorsDoNotEndTheShell(t *testing.T) {
	s := newSeatDesk(t).sit("gsh")
	s.run("fi", 2, "syntax error")
	s.run("echo ${nothing?unset}; exit", 1, "nothing: unset")
	s.run("readonly r; r=1", 1, "readonly")
	s.run("exec ./missing", 127)
	s.run("kill -TERM $$; kill -QUIT $$; kill -TSTP $$", 0)
	s.run("echo !nothing", 0, "event not found")
	s.run("echo a$((1))", 0)
	s.run("!! b", 0, "a1 b")
	s.run("trap 'echo by$((2))' EXIT; false", 1)
	s.Type("\x04")
	s.Expect("by2")
	s.exits(1)
	if !s.Cooked() {
		t.Error("the terminal was left raw")
	}
}

func TestTab(t *testing.T) {
	d := newSeatDesk(t)
	d.write(d.project+"/some file", "content")
	s := d.sit("gsh")
	s.run("cat so\t", 0, "content")
	s.run("long_name=value; greet() { echo hello $1; }", 0)
	s.run("gree\t$long_n\t", 0, "hello value")
	s.run("gsh comple\tfis\t| head -1", 0, "fish completion")
	s.run(`_greet() { COMPREPLY=("$2-$COMP_CWORD-$3"); }; complete -F _greet greet; complete -W 'alpha beta' echo`, 0)
	s.run("greet x\t", 0, "hello x-1-greet")
	s.run("echo b\t", 0, "beta\r\n")
}

func TestTabGoesDownFoldersUnderBashCompletion(t *testing.T) {
	d := newSeatDesk(t)
	const library = "/usr/share/bash-completion/bash_completion"
	if _, err := os.Stat(library); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs bash-completion")
	}
	d.write(d.project+"/src/a b/deep/file", "content")
	s := d.sit("gsh")
	s.run(". "+library+"; P=$PWD", 0)
	s.run("cat sr\t\t\t\t", 0, "content")
	s.run("cd sr\ta\td\t; echo in ${PWD#$P}", 0, "in /src/a b/deep")
	s.run(`complete -o nospace -W 'host:' echo`, 0)
	s.run("echo h\tpath", 0, "host:path\r\n")
}

func TestCtrlC(t *testing.T) {
	s := newSeatDesk(t).sit("gsh")
	for _, line := range []string{
		"for x in 1 2; do " + ready + "; done; echo after",
		"echo re''ady; while :; do :; done",
		"echo re''ady; read x",
		"x=$(echo re''ady >&2; while :; do :; done)",
		"(" + ready + "; exit 3) | cat",
		"sleep 600 & echo re''ady; wait",
	} {
		s.enter(line)
		s.Expect("ready")
		s.Type("\x03")
		s.prompt(130)
	}
	s.run("jobs; kill %1", 0, "Running")
}

func TestCtrlZ(t *testing.T) {
	s := newSeatDesk(t).sit("gsh")
	for _, line := range []string{ready, ready + " | cat", "f() { " + ready + "; }; f"} {
		s.enter(line)
		s.Expect("ready")
		s.Type("\x1a")
		s.prompt(148, "[1]+  Stopped")
		s.run("bg", 0, "[1]+ ", " &")
		s.run("until [[ $(jobs) = *Stopped* ]]; do sleep 0.01; done", 0) // it has read from the background
		s.enter("fg")
		s.Type("this\r")
		s.prompt(0, "got this")
	}
	s.run("fg", 1, "no such job")
	s.run(ready+" &", 0, "[1] ")
	s.run("until [[ $(jobs) = *Stopped* ]]; do sleep 0.01; done", 0)
	s.run("exit", 1, "There are stopped jobs")
	s.enter("exit 5")
	s.exits(5)
}

func TestAJobGetsItsTerminalSettingsBack(t *testing.T) {
	s := newSeatDesk(t).sit("gsh")
	const isRaw = `stty -a | grep -q -- -icanon`
	s.run(`/bin/sh -c 'stty raw; kill -STOP $$; `+isRaw+` && kill -KILL $$'`, 147)
	s.run(isRaw, 1)
	s.run("fg", 137)
	s.run(isRaw, 1)
	s.run("stty -ixon", 0)
	s.run("stty -a | grep -q -- -ixon", 0)
}

func TestAHangUpEndsTheShellAndItsJobs(t *testing.T) {
	d := newSeatDesk(t)
	s := d.sit("gsh")
	s.run(`/bin/sh -c 'trap "touch hung-up; exit" HUP; touch started; while sleep 0.05; do :; done' & until [ -e started ]; do sleep 0.01; done`, 0)
	s.HangUp()
	for limit := time.Now().Add(patience); time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(d.project + "/hung-up"); !errors.Is(err, syscall.ENOENT) {
			break
		}
	}
	d.expectFile(d.project+"/hung-up", true)
}

// OpenHands finds each command's end and status by a marker in the prompt.
func TestAnAgentDrivesTheShellByItsPrompt(t *testing.T) {
	d := newSeatDesk(t)
	d.configure(deployRules)
	s := d.sit("bash", "-i")
	marker := func(status int, dir string) string {
		return "\r\n###PS1JSON###\r\n{\"exit_code\": \"" + strconv.Itoa(status) + "\", \"working_dir\": \"" + dir + "\"}\r\n###PS1END###\r\n"
	}
	s.enter(`export PROMPT_COMMAND='export PS1="\n###PS1JSON###\n{\"exit_code\": \"$?\", \"working_dir\": \"$(pwd)\"}\n###PS1END###\n"'; export PS2=""; set +H`)
	s.Expect(marker(0, d.project))
	for _, step := range []struct {
		line, dir string
		status    int
	}{{"echo !x; (exit 3)", d.project, 3}, {"touch forbidden", d.project, 126}, {"cd /", "/", 0}} {
		s.enter(step.line)
		s.Expect(marker(step.status, step.dir))
	}
	if strings.Contains(s.Output(), "sandboxed") {
		t.Errorf("the agent's prompt was changed: %q", s.Output())
	}
}

func TestAnAgentsLineTimesOutAlone(t *testing.T) {
	d := newSeatDesk(t)
	s := d.sit("bash", "-i")
	s.run("sleep 600 & kept=yes", 0)
	d.configure("timeout = '300ms'\n")
	s.run("for x in 1 2; do sleep 600; done", 124, "gsh: timed out")
	s.run("while :; do :; done", 124, "gsh: timed out")
	d.configure("")
	s.run("kill %1 && echo $kept", 0, "yes")
}
