//go:build unix

package interp

import (
	"context"
	goflag "flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var signalSeeds = goflag.Int("signal-seeds", 60, "how many scripts TestSignalsAgainstBash makes up")

// trial is a script that comes to wait in a program, and a signal that it gets there.
type trial struct {
	script string
	signal syscall.Signal
	// toGroup sends the signal to all of the script's processes, as Ctrl-C does.
	toGroup bool
}

// blocker says on descriptor 3 that it has started, and waits for the end of 4.
const blocker = `/bin/sh -c 'echo >&3; read line <&4; exit 0'`

// enclosures run BODY in some way. Those that are apart run it in another shell.
var enclosures = []struct {
	form  string
	apart bool
}{
	{"( BODY )", true},
	{"x=$( BODY )", true},
	{"{ BODY; } | cat", true},
	{": | { BODY; }", true},
	{"printf 'a\\nb\\n' | { while read -r x; do BODY; done; }", true},
	{"{ BODY; } & wait $!", true},
	{"( BODY ) & wait $!", true},
	{"fLEVEL() { BODY; }; fLEVEL & wait $!", true},
	{"( BODY ) >/dev/null", true},
	{"fLEVEL() { BODY; }; fLEVEL | cat", true},
	{"fLEVEL() { BODY; }; fLEVEL", false},
	{"fLEVEL() { BODY; }; fLEVEL >/dev/null", false},
	{"{ BODY; } >/dev/null", false},
	{"for x in a b; do BODY; done", false},
	{"if { BODY; }; then :; fi", false},
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func makeTrial(seed int) trial {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	t := trial{signal: pick(random, syscall.SIGINT, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP), toGroup: random.IntN(4) > 0}
	traps := func(level string, mayDie, onExit bool) string {
		actions := []string{"log trap" + level, "log trap" + level + "; exit 7", ""}
		text := pick(random, "", "trap 'log exit"+level+"' EXIT; ")
		if !onExit {
			text = ""
		}
		if !mayDie || random.IntN(2) == 0 {
			text += fmt.Sprintf("trap '%s' %d; ", pick(random, actions...), t.signal)
		}
		return text
	}
	body := blocker + "; log next $?"
	for depth := 1 + random.IntN(3); depth > 0; depth-- {
		level, enclosure := strconv.Itoa(depth), pick(random, enclosures...)
		if enclosure.apart && random.IntN(2) == 0 {
			// bash may skip an inner EXIT trap on HUP or in a job, or be made deaf to INT by it.
			body = traps(level, true, t.signal == syscall.SIGTERM && !strings.Contains(enclosure.form, "&")) + body
		}
		body = strings.NewReplacer("BODY", body, "LEVEL", level).Replace(enclosure.form) + "; log after" + level + " $?"
	}
	// A subshell cannot outlive a shell that a signal ends by itself.
	t.script = `log() { echo "$*" >&5; }; ` + pick(random, "", "", "set -e; ", "set -o pipefail; ") + traps("0", t.toGroup, true) + body
	return t
}

// run returns the status and the log, sorted because processes write side by
// side. pause is the time that they get to settle.
func (tr trial) run(t *testing.T, shell string, pause time.Duration) string {
	var readers, writers [3]*os.File
	for i := range readers {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			t.Fatal(err)
		}
		defer readers[i].Close()
		defer writers[i].Close()
	}
	started, release, log := readers[0], writers[1], readers[2]
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, shell, "-c", tr.script)
	command.Env, command.SysProcAttr = newBench(t).Env, &syscall.SysProcAttr{Setsid: true}
	command.ExtraFiles = []*os.File{writers[0], readers[1], writers[2]}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for _, file := range command.ExtraFiles {
		file.Close()
	}
	if _, err := started.Read(make([]byte, 1)); err != nil {
		t.Fatalf("%s never came to wait: %v\n%s", shell, err, tr.script)
	}
	target := command.Process.Pid
	if time.Sleep(pause); tr.toGroup {
		target = -target
	}
	if err := syscall.Kill(target, tr.signal); err != nil {
		t.Fatal(err)
	}
	time.Sleep(pause)
	release.Close()
	text, _ := io.ReadAll(log)
	_ = command.Wait() // the state says how it ended
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	slices.Sort(lines)
	return command.ProcessState.String() + ": " + strings.Join(lines, ", ")
}

func TestSignalsAgainstBash(t *testing.T) {
	bash := realBash(t)
	if bash == "" {
		t.Skip("needs bash 5.2")
	}
	for seed := range *signalSeeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			tr := makeTrial(seed)
			// Where processes race, bash has more than one answer.
			var got, want []string
			for _, pause := range []time.Duration{20, 100, 200, 400} {
				want = append(want, tr.run(t, bash, pause*time.Millisecond))
				got = append(got, tr.run(t, testShell, pause*time.Millisecond))
				if slices.Contains(want, got[len(got)-1]) {
					return
				}
			}
			t.Errorf("%v, to the group: %v\n%s\ngot  %q\nbash %q", tr.signal, tr.toGroup, tr.script, slices.Compact(got), slices.Compact(want))
		})
	}
}

// On a busy machine the shell can get a group's signal well after its children.
func TestAShellThatGetsTheGroupsSignalLastRunsNothingMore(t *testing.T) {
	command := exec.Command(testShell, "-c", `
		( trap 'echo trapped' HUP; /bin/sh -c "trap '' HUP; pkill -HUP -P $$; { sleep 0.1; kill -HUP $$; } &"; echo next )
		echo after; sleep 5`)
	command.Env = newBench(t).Env
	output, _ := command.Output() // the state says how it ended
	if got, want := string(output)+command.ProcessState.String(), "trapped\nnext\nsignal: hangup"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
