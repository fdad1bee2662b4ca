package testscripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// deployRules refuse two harmless commands.
const deployRules = `
[[rule]]
id = "deploy"
command = "touch deployed"
action = "ask"
reason = "it deploys"

[[rule]]
id = "never"
command = "touch forbidden"
action = "deny"
reason = "it is forbidden"
instead = "touch allowed"
`

func TestThePromptShowsTheGuards(t *testing.T) {
	d := newSeatDesk(t)
	s := d.seatIn(d.project, "gsh")
	s.Expect("[auto, sandboxed]", "<0>$ ")
	s.run("kept=yes; f() { echo $kept$1; }; alias g='f !'; set -o noclobber", 0)
	d.configure("mode = 'ask'\n[sandbox]\nenabled = false\n")
	s.enter("")
	s.Expect("[ask, no sandbox]")
	s.run("g; [[ -o noclobber ]]", 0, "yes!")
	s.enter(`PS1='(\g) '`)
	s.Expect("(ask, no sandbox) ")
}

func TestALineIsColouredAndExplained(t *testing.T) {
	d := newSeatDesk(t)
	d.configure(deployRules)
	s := d.sit("gsh")
	s.run("alias no='touch forbidden'; name=deployed", 0)
	for line, colour := range map[string]string{"touch a": "32", "touch $name": "33", "no": "31"} {
		s.Type(line)
		s.Expect("\x1b[" + colour + "m" + line + "\x1b[0m")
		s.Type("\x15")
	}
	s.run("? touch a; touch forbidden", 0, "deny: touch forbidden", "it is forbidden (rule never)", "touch allowed")
	s.enter("?if true; then")
	s.Expect("> ")
	s.run("touch deployed; fi", 0, "ask: touch deployed")
	s.enter("?")
	s.Expect("explain only]")
	s.run("touch a", 0, "allow")
	d.expectFile(d.project+"/a", false)
	s.run("?", 0)
	s.run("touch a; touch forbidden", 126, "gsh: denied: touch forbidden")
	d.expectFile(d.project+"/a", false)
	s.run("touch a", 0)
	d.expectFile(d.project+"/a", true)
}

func TestAPersonIsAskedOnTheTerminal(t *testing.T) {
	d := newSeatDesk(t)
	d.need("gate")
	d.configure(deployRules)
	s := d.sit("gsh")
	d.write(d.project+"/Makefile", "all:\n\t@touch deployed\n")
	for _, line := range []string{"touch deployed", "make"} {
		s.enter(line)
		s.Expect("it deploys", "[m]essage")
		s.Type("n")
		s.Expect("\x1b[?2004h")
		d.expectFile(d.project+"/deployed", false)
		s.enter(line)
		s.Expect("[m]essage")
		s.Type("y")
		s.prompt(0)
		if err := os.Remove(d.project + "/deployed"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestATerminalAloneIsNoPerson(t *testing.T) {
	for _, argv := range [][]string{{"bash"}, {"gsh", "-i"}, {"-gsh"}, {"gsh"}} {
		t.Run(strings.Join(argv, " "), func(t *testing.T) {
			d := newSeatDesk(t)
			d.configure(deployRules)
			if len(argv) == 1 && argv[0] == "gsh" {
				d.env = append(d.env, "CLAUDECODE=1")
			}
			s := d.sit(argv...)
			s.run("touch deployed", 126, "gsh: needs approval", "gsh approve")
			s.run("gsh approve", 126, "gsh: denied")
			s.run("gsh --human -c 'touch deployed'", 126, "gsh: needs approval")
			if argv[0] != "-gsh" {
				s.run("gsh rescue", 126, "gsh: denied")
			}
		})
	}
}

func TestAPersonApprovesTrustsAndUndoes(t *testing.T) {
	d := newSeatDesk(t)
	d.configure(deployRules)
	d.write(d.project+"/.gsh.toml", "timeout = '10m'\n")
	d.write(d.project+"/notes", "precious\n")
	agent := func() ([]byte, error) { return d.commandIn(d.project, "gsh", "-c", "touch deployed").CombinedOutput() }
	refusal, _ := agent()
	approve := regexp.MustCompile(`gsh approve \w+`).FindString(string(refusal))
	s := d.sit("gsh")
	confirm := func(line, answer string, status int, texts ...string) {
		t.Helper()
		s.enter(line)
		s.Expect("[y/N]")
		s.Type(answer)
		s.prompt(status, texts...)
	}
	// An answer typed ahead of the question does not count.
	confirm(approve+"\ry", "n", 126)
	confirm(approve, "y", 0, "Approved")
	if output, err := agent(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	confirm("gsh trust", "y", 0, "Trusted")
	s.run("echo lost >notes", 0)
	confirm("gsh undo", "y", 0)
	s.run("cat notes", 0, "precious")
	s.run("gsh log", 0, "echo lost >notes")
}

func TestHistoryIsKeptForAPersonInOneWorkspace(t *testing.T) {
	d := newSeatDesk(t)
	first, second := d.sit("gsh"), d.sit("gsh")
	first.run("echo one$((1))", 0)
	second.run("echo two$((2))", 0)
	first.run(" echo unsaved", 0)
	first.run("echo password", 0)
	first.run("history -d -2", 0)
	third := d.sit("gsh")
	third.run("\x12one", 0, "one1")
	third.run("history | grep -c 'tw[o]\\|unsave[d]\\|passwor[d]'", 0, "1\r\n")

	d.sit("gsh", "-i").run("history | grep 'tw[o]'", 1)
	d.write(d.work+"/other/.keep", "")
	other := d.seatIn(d.work+"/other", "gsh")
	other.prompt(0)
	other.run("history | grep 'tw[o]'", 1)
	files, _ := filepath.Glob(d.home + "/.local/state/gsh/workspaces/*/history")
	for _, file := range files {
		if info, _ := os.Stat(file); info.Mode().Perm() != 0o600 || len(files) != 2 {
			t.Errorf("%s, one of %d, has mode %v", file, len(files), info.Mode())
		}
	}
}

func TestHistoryKeepsItsTimes(t *testing.T) {
	d := newSeatDesk(t)
	d.sit("gsh").run(": earlier", 0)
	d.sit("gsh").run("HISTTIMEFORMAT='century %C: ' history", 0, "century 20: : earlier")
}

func TestWhatIsTypedDuringStartUpShowsOnce(t *testing.T) {
	d := newSeatDesk(t)
	d.write(d.home+"/.bashrc", "/bin/true; echo loading; until [[ -e go ]]; do : $(sleep 0.01); done; PS1='ready> '")
	s := d.seatIn(d.project, "gsh")
	s.Expect("loading")
	s.Type("stty -a | grep -c ' echo '\r")
	d.write(d.project+"/go", "")
	s.Expect("ready> ", "1\r\n")
	if before, _, _ := strings.Cut(s.Output(), "ready> "); strings.Contains(before, "stty") {
		t.Errorf("the line was echoed before the prompt: %q", before)
	}
}

func TestPromptToolsMakeNoNoise(t *testing.T) {
	d := newSeatDesk(t)
	for _, tool := range []string{"less", "zoxide"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "" {
			t.Skip("needs " + tool)
		}
	}
	d.write(d.project+"/far/away/file", "")
	s := d.sit("gsh")
	s.run(`eval "$(zoxide init bash --hook none)"; zoxide add far/away; z away; echo in ${PWD##*/}`, 0, "in away")
	s.enter("seq 1000 1999 | less")
	s.Expect("1001")
	s.Type("/1500\r")
	s.Expect("1501")
	s.Type("q")
	s.prompt(0)
	if strings.Contains(s.Output(), "blocked") {
		t.Errorf("there was a note: %q", s.Output())
	}
}

func TestCDChoosesTheWorkspaceWhenStartedAtHome(t *testing.T) {
	d := newSeatDesk(t)
	d.need("sandbox")
	d.write(d.home+"/my app/src/.keep", "")
	d.write(d.home+"/broken/.gsh.toml", "nonsense")
	d.write(d.home+"/.bashrc", `PS1='<$?>$ '; starts+=x`)
	s := d.seatIn(d.home, "gsh")
	s.Expect("no workspace]")
	s.run(`cd "my app"; (exit 3)`, 3, "the workspace is now "+d.home+"/my app")
	s.run("cd src && touch ../made && echo $starts-$OLDPWD", 0, "x-"+d.home+"/my app")
	s.run("cd ~/broken", 0, "the workspace stays as it is", ".gsh.toml")
	s.run("cd "+d.project+" && touch made", 0, "the workspace is now "+d.project)
	d.expectFile(d.project+"/made", true)
	s.run("sleep 600 &", 0)
	s.run(`cd ~/my\ app`, 0, "until this shell's jobs have ended")
	s.run("kill %1; wait", 0, "the workspace is now "+d.home+"/my app")

	// An agent chooses once, and a shell started in a project never.
	for _, s := range []seat{d.seatIn(d.home, "gsh", "-i"), d.seatIn(d.project, "gsh")} {
		s.prompt(0)
		s.run("cd "+d.project, 0)
		s.run(`cd ~/my\ app`, 0)
		s.run("[ -w . ]", 1)
	}
}

func TestALoginShellLetsItsOwnerMendIt(t *testing.T) {
	mend := func(s seat, d *desk) {
		s.Expect("[y/N]")
		s.Type("y")
		s.Expect("[unguarded] $ ")
		s.Type("echo 'human_login = true' >~/.config/gsh/config.toml; exit 7\r")
	}
	d := newSeatDesk(t)
	d.configure("human_login = tru\n")
	s := d.seatIn(d.home, "-gsh")
	s.Expect("config.toml", "[y/N]")
	s.Type("echo an agent types this\r")
	s.exits(125)
	d.seatIn(d.home, "gsh", "-i").exits(125)

	s = d.seatIn(d.home, "-gsh")
	mend(s, d)
	s.exits(7)

	s = d.sit("-gsh")
	d.configure("broken")
	s.run("echo still $((6*7))", 0, "gsh rescue", "still 42")
	s.enter("gsh rescue")
	mend(s, d)
	s.prompt(7)
	s.run("shopt -q login_shell", 0)

	// A project cannot break its way out of the guards.
	d.write(d.project+"/.gsh.toml", "nonsense")
	d.seatIn(d.project, "-gsh").Expect("starting in your home directory", "sandboxed, no workspace]")
}
