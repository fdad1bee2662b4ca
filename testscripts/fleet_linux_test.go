package testscripts

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// rsyslogd is outside an ordinary user's PATH on Debian.
const rsyslogd = "/usr/sbin/rsyslogd"

// startRsyslog runs a daemon that reads nothing but config, and returns what ends it.
func startRsyslog(t *testing.T, dir, name, config string) (stop func()) {
	path := filepath.Join(dir, name+".conf")
	if err := os.WriteFile(path, fmt.Appendf(nil, "global(workDirectory=%q)\n%s", dir, config), 0o600); err != nil {
		t.Fatal(err)
	}
	daemon := exec.Command(rsyslogd, "-n", "-f", path, "-i", filepath.Join(dir, name+".pid"))
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = daemon.Process.Signal(syscall.SIGTERM) // it may have been stopped already
		_ = daemon.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no sign that %s", what)
		}
	}
}

func unusedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// The manual's recipe, with the real rsyslog at both ends, each of which is down for a while.
func TestRecordsReachACollector(t *testing.T) {
	if _, err := os.Stat(rsyslogd); err != nil && mustHave(err) {
		t.Fatal(err)
	} else if err != nil || ownGate() != nil {
		t.Skip("needs rsyslog and a gate")
	}
	t.Parallel()
	work := filepath.Join(scratch, "fleet")
	socket, collected, port := filepath.Join(work, "log"), filepath.Join(work, "gsh.log"), unusedPort(t)
	config := filepath.Join(work, "config.toml")
	if err := makeWork(work); err != nil || os.WriteFile(config, fmt.Appendf(nil, "audit.syslog = %q", socket), 0o600) != nil {
		t.Fatal("cannot prepare", work, err)
	}
	gsh := func(args ...string) (string, error) {
		command := exec.Command(gshPath, args...)
		command.Dir, command.Env = filepath.Join(work, "project"), append(scriptEnv(work), "GSH_CONFIG="+config)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	call := func(source string) string {
		output, err := gsh("-c", source)
		if err != nil {
			t.Fatalf("%s: %v\n%s", source, err, output)
		}
		return output
	}
	t.Cleanup(func() { _, _ = gsh("stop") })
	recipe := codeBlocks(strings.NewReplacer(
		"collector.example.com", "127.0.0.1", `input(type="imtcp"`, `input(type="imtcp" address="127.0.0.1"`, `"514"`, strconv.Quote(port), "/var/log/gsh.log", collected,
	).Replace(pages(t)["../docs/teams.md"]), "rsyslog")

	if output := call(": before the daemon"); !strings.Contains(output, "not reaching syslog") {
		t.Errorf("no warning, but %q", output)
	}
	startRsyslog(t, work, "machine", fmt.Sprintf("module(load=\"imuxsock\" SysSock.Name=%q)\n%s", socket, recipe[0]))
	waitUntil(t, "the daemon listens", func() bool { _, err := os.Stat(socket); return err == nil })
	call(": before the collector, é " + strings.Repeat("long ", 4000))
	startRsyslog(t, work, "collector", recipe[1])
	call(": with both")

	local, _ := gsh("log", "--verify")
	_, hash, _ := strings.Cut(strings.TrimRight(local, ".\n"), "ending in hash ")
	var report string
	waitUntil(t, "every record has arrived", func() bool {
		report, _ = gsh("log", "--verify", collected)
		return hash != "" && strings.Contains(report, hash)
	})
	if !strings.Contains(report, "records 1 to 6") || !strings.Contains(report, "2 records had to be cut") || !strings.Contains(report, "are intact: 6, from 1 log") {
		t.Errorf("got %s", report)
	}

	content, _ := os.ReadFile(collected)
	edited := filepath.Join(work, "edited.log")
	if err := os.WriteFile(edited, []byte(strings.Replace(string(content), "with both", "with none", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if report, err := gsh("log", "--verify", edited); err == nil || !strings.Contains(report, "edited.log:5: record 5 was edited") {
		t.Errorf("got %v, %s", err, report)
	}
}
