package testscripts

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"gsh/internal/wire"

	"github.com/rogpeppe/go-internal/testscript"
)

// patience bounds every wait. It is generous because a passing test never spends it.
var patience = slowness * 30 * time.Second

// slowness stretches the time limits on an emulated machine.
var slowness = func() time.Duration {
	factor, _ := strconv.Atoi(os.Getenv("GSH_TEST_SLOWNESS"))
	return time.Duration(max(factor, 1))
}()

type command = func(ts *testscript.TestScript, negated bool, args []string)

var commands = map[string]command{
	"status":     expectStatus,
	"need":       need,
	"config":     writeConfig,
	"gitinit":    gitInit,
	"serve":      serve,
	"eventually": eventually,
	"request":    noteRequest,
}

// status N PROGRAM ARG... is exec, for a program that must exit with N.
func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// abilities are what need accepts besides program names. Each returns why it is missing.
var abilities = map[string]func(ts *testscript.TestScript) error{
	"bash-completion": func(*testscript.TestScript) error {
		_, err := os.Stat("/usr/share/bash-completion/bash_completion")
		return err
	},
	"gate": func(*testscript.TestScript) error { return ownGate() },
	"sandbox": func(ts *testscript.TestScript) error {
		if isTemporary(scratch) {
			return errors.New("both the user's cache and the checkout are in a temp folder, which the sandbox leaves writable")
		}
		return nil
	},
}

// errUnderGsh skips a test even in CI: a process tree can have only one gate.
var errUnderGsh = errors.New("these tests run under gsh, whose gate and supervisor they cannot replace")

// errNoLogin does too: sshd runs nothing for such an account.
var errNoLogin = errors.New("this account has no login shell")

var ownGate = sync.OnceValue(func() error {
	if os.Getenv(wire.AddressVariable) != "" {
		return errUnderGsh
	}
	work := filepath.Join(scratch, "gate-probe")
	probe := func(args ...string) []byte {
		command := exec.Command(gshPath, args...)
		command.Dir, command.Env = filepath.Join(work, "project"), scriptEnv(work)
		output, _ := command.Output() // a failure leaves no report
		return output
	}
	if err := makeWork(work); err != nil {
		return err
	}
	defer probe("stop")
	var report struct {
		Gate struct {
			Works  bool
			Reason string
		}
	}
	if err := json.Unmarshal(probe("sandbox", "--json"), &report); err != nil || report.Gate.Works {
		return err
	}
	return errors.New(report.Gate.Reason)
})

// mustHave reports whether a missing ability fails a test, or only skips it.
func mustHave(missing error) bool {
	return os.Getenv("CI") != "" && !errors.Is(missing, errUnderGsh) && !errors.Is(missing, errNoLogin)
}

// need NAME... skips the script without a program or an ability, and fails it in CI.
func need(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		var missing error
		if probe, ok := abilities[name]; ok {
			missing = probe(ts)
		} else if !onPath(ts.Getenv("PATH"), name) {
			missing = errors.New("it is not on PATH")
		}
		if missing == nil {
			continue
		}
		if mustHave(missing) {
			ts.Fatalf("needs %s: %v", name, missing)
		}
		ts.Value(skipKey{}).(func(...any))(fmt.Sprintf("needs %s: %v", name, missing))
	}
}

type skipKey struct{}

func onPath(path, name string) bool {
	return slices.ContainsFunc(filepath.SplitList(path), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, name))
		return err == nil
	})
}

// config LINE... replaces the user's config file with the lines.
func writeConfig(ts *testscript.TestScript, _ bool, lines []string) {
	dir := filepath.Join(ts.Getenv("HOME"), ".config", "gsh")
	ts.Check(os.MkdirAll(dir, 0o700))
	var text []byte
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	ts.Check(os.WriteFile(filepath.Join(dir, "config.toml"), text, 0o600))
}

// gitinit makes the current directory a repository and commits what it holds.
func gitInit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Start"))
}

// serve NAME starts a web server on the host's loopback, which answers "hello
// from the host", and sets the variable NAME to its port.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "hello from the host")
	})}
	go func() { _ = server.Serve(listener) }()
	ts.Defer(func() { server.Close() })
	ts.Setenv(args[0], strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
}

// eventually PROGRAM ARG... repeats the program until it succeeds, or with ! until it fails.
func eventually(ts *testscript.TestScript, negated bool, args []string) {
	for deadline := time.Now().Add(patience); (ts.Exec(args[0], args[1:]...) != nil) != negated; {
		if time.Now().After(deadline) {
			ts.Fatalf("no change after %v", patience)
		}
		time.Sleep(slowness * slowness * 25 * time.Millisecond)
	}
}

// request [stdout] sets $ID to the request that the last program's stderr asks to have approved.
func noteRequest(ts *testscript.TestScript, _ bool, stream []string) {
	found := regexp.MustCompile("(?:`|\n  )gsh approve (\\w+)(?:`|  #)").FindStringSubmatch(ts.ReadFile(append(stream, "stderr")[0]))
	if found == nil {
		ts.Fatalf("stderr names no request")
	}
	ts.Setenv("ID", found[1])
}
