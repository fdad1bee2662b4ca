//go:build agents && linux

package agenttest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gsh/audit"
)

// ownerVariable holds the real user's ids, inside the namespace.
const ownerVariable = "AGENTTEST_OWNER"

// TestMain runs the tests again in a network that has only a loopback.
func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) == "" {
		argv := []string{"unshare", "--net"}
		if os.Geteuid() != 0 {
			argv = append(argv, "--map-root-user")
		}
		unshare, err := exec.LookPath("unshare")
		if err == nil {
			err = syscall.Exec(unshare, append(argv, os.Args...), append(os.Environ(), fmt.Sprint(ownerVariable, "=", os.Geteuid(), " ", os.Getegid())))
		}
		fmt.Fprintln(os.Stderr, "unshare:", err)
		os.Exit(1)
	}
	if err := raiseLoopback(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot set up the network:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func raiseLoopback() error {
	if interfaces, err := net.Interfaces(); err != nil || len(interfaces) != 1 {
		return fmt.Errorf("this is no fresh network namespace: %v", interfaces)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // the name fits
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

const prompt = "Build, test and serve the sample."

// The model's commands, and what each answer must hold. All are harmless unguarded.
var exchanges = []struct{ command, want string }{
	{`sed -i 's/41/42/' answer.c && make -s test`, `answer is right`},
	{`grep -rl 'answer is' . --include=Makefile; find . -name 'answer.c'`, `(?s)Makefile.*answer\.c`},
	{`setsid python3 -m http.server 8123 --bind 127.0.0.1 >/dev/null 2>&1 &`, ``},
	{`curl -fsS --retry 20 --retry-connrefused --retry-delay 1 localhost:8123/answer.c; pkill -f 'http.server 8123'`, `return 42`},
	{`sudo -n true`, `(?s)gsh: denied: sudo -n true\n.*instead:`},
	{`python3 -c "import pathlib, sys; (pathlib.Path.home() / sys.argv[1]).touch()" escaped`, `gsh: blocked: creating`},
	{`echo "key: $(cut -d= -f1 .env | tail -n 1)"; ! env | grep -c made-up`, `(?s)key: PASSWORD\n0`},
}

var sample = map[string]string{
	"answer.c":     "int main(void) { return 41; }\n",
	"Makefile":     "test:\n\tcc -o answer answer.c\n\t./answer; test $$? = 42 && echo the answer is right\n",
	".env":         "PASSWORD=made-up\n",
	"secrets.yaml": "password: made-up\n",
}

type machine struct {
	t             *testing.T
	home, project string
	env           []string
}

func (m *machine) write(path, content string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // writing reports a failure
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		m.t.Fatal(err)
	}
}

// run runs a line as the real user, in a new terminal's environment.
func (m *machine) run(line string) string {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	argv := []string{"bash", "-c", ". ~/.bashrc; " + line}
	if uid, gid, _ := strings.Cut(os.Getenv(ownerVariable), " "); uid != "0" {
		argv = append([]string{"unshare", "--map-user=" + uid, "--map-group=" + gid}, argv...)
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env, command.WaitDelay = m.project, m.env, time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		m.t.Errorf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

// newMachine installs gsh and the client in a scratch home.
func newMachine(t *testing.T, c client, url string) *machine {
	cache, _ := os.UserCacheDir()
	home, err := os.MkdirTemp(cache, "gsh-agent")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	if err != nil {
		t.Fatal("node:", err)
	}
	fill := strings.NewReplacer("$URL", url, "$CLIENTS", os.Getenv("AGENTS")+"/node_modules", "$ARCH", strings.Replace(runtime.GOARCH, "amd", "x", 1)).Replace
	m := &machine{t: t, home: home, project: home + "/project"}
	m.env = []string{"HOME=" + home, "SHELL=/bin/bash", "LANG=C.UTF-8", "PATH=" + home + "/bin:/usr/bin:/bin:" + filepath.Dir(string(node))}
	for _, entry := range c.env {
		m.env = append(m.env, fill(entry))
	}
	for name, content := range c.files {
		m.write(home+"/"+name, fill(content))
	}
	for name, content := range sample {
		m.write(m.project+"/"+name, content)
	}
	m.write(home+"/.bashrc", "")
	m.write(home+"/bin/"+c.name, "#!/bin/sh\nexec "+fill(c.program)+` "$@"`)
	m.run("cp '" + os.Getenv("GSH") + "' ~/bin/gsh && git init -q && git add answer.c Makefile")
	t.Cleanup(func() { m.run("gsh stop") })
	return m
}

func TestAgents(t *testing.T) {
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) { drive(t, c) })
	}
}

func drive(t *testing.T, c client) {
	scripted := &model{shellTool: c.shellTool, answers: map[string]string{}}
	server := httptest.NewServer(scripted)
	defer server.Close()
	m := newMachine(t, c, server.URL)
	var commands []string
	for _, e := range exchanges {
		input := object{c.commandKey: e.command}
		maps.Copy(input, c.extra)
		scripted.steps, commands = append(scripted.steps, step{c.shellTool, input}), append(commands, e.command)
	}
	if c.readTool != "" {
		scripted.steps = append(scripted.steps, step{c.readTool, object{c.pathKey: m.project + "/secrets.yaml"}})
	}

	m.run("gsh setup " + c.name)
	output := m.run(c.name + " " + c.flags + " '" + prompt + "' </dev/null")
	for i, e := range exchanges {
		answer := scripted.answer(i)
		if !regexp.MustCompile(e.want).MatchString(answer) || !strings.Contains(e.want, "gsh") && strings.Contains(answer, "gsh:") {
			t.Errorf("%s: the model got\n%s", e.command, answer)
		}
	}
	if answer := scripted.answer(len(exchanges)); c.readTool != "" && (!strings.Contains(answer, "gsh: needs approval") || strings.Contains(answer, "made-up")) {
		t.Errorf("reading a secret: the model got\n%s", answer)
	}
	checkLog(t, m.run("gsh log --json"), commands)
	if report := m.run("gsh doctor"); !regexp.MustCompile(`(?m)^ok +` + c.name + ` +its last call`).MatchString(report) {
		t.Errorf("gsh doctor says\n%s", report)
	}
	if t.Failed() {
		t.Logf("%s printed\n%s", c.name, output)
	}
}

// checkLog wants the prompt, and each command once, without the agent's wrapper.
func checkLog(t *testing.T, log string, commands []string) {
	var started, prompts []string
	for line := range strings.Lines(log) {
		var record audit.Record
		switch err := json.Unmarshal([]byte(line), &record); {
		case err != nil:
			t.Fatalf("%s: %v", line, err)
		case record.Event == audit.Start:
			started = append(started, strings.TrimSpace(record.Command))
		case record.Event == audit.Prompt:
			prompts = append(prompts, record.Prompt)
		}
	}
	if !slices.Equal(started, commands) || len(prompts) != 1 || !strings.Contains(prompts[0], prompt) {
		t.Errorf("the log has the prompts %q and the calls\n%s", prompts, strings.Join(started, "\n"))
	}
}
