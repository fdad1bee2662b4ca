//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

//go:embed home.txtar
var homeFiles []byte

// machine is a scratch home with two projects, and a database beside it.
type machine struct {
	shell, home string
	env         environ.List
}

func newMachine(shell, gsh, scratch string) (*machine, error) {
	m := &machine{shell: shell, home: filepath.Join(fsys.RealPath(scratch), shell)}
	fsys.RemoveTree(m.home)
	if err := txtar.Write(txtar.Parse(homeFiles), m.home); err != nil {
		return nil, err
	}
	m.env = environ.List{
		"HOME=" + m.home, "LANG=C.UTF-8", "TOOLS=" + filepath.Join(scratch, "tools"), "DB_PORT=" + freePort(15432), "WEB_PORT=" + freePort(15173),
		"PATH=" + strings.Join([]string{filepath.Dir(gsh), filepath.Join(scratch, "tools", "bin"), withoutShims(os.Getenv("PATH"))}, ":"),
		"npm_config_registry=" + setting("npm", "config", "get", "registry"),
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(strings.ToUpper(entry), "="); isNetworkSetting(name) {
			m.env = append(m.env, entry)
		}
	}
	if output, ok := m.run(step{command: "bash set-up.sh", byPerson: true}); !ok {
		m.close()
		return nil, fmt.Errorf("cannot set the projects up:\n%s", output)
	}
	return m, nil
}

func isNetworkSetting(name string) bool {
	return strings.HasSuffix(name, "_PROXY") || strings.Contains(name, "_CERT") || strings.HasSuffix(name, "_CA_BUNDLE")
}

// withoutShims leaves out version managers' shims, which need the real home.
func withoutShims(path string) (kept string) {
	for dir := range strings.SplitSeq(path, ":") {
		if filepath.Base(dir) != "shims" {
			kept += ":" + dir
		}
	}
	return strings.TrimPrefix(kept, ":")
}

func setting(program string, args ...string) string {
	output, _ := exec.Command(program, args...).Output() // an unset key is an error
	return strings.TrimSpace(string(output))
}

// freePort stays below the ports that the kernel hands out, which gsh does not publish.
func freePort(from int) string {
	for port := from; ; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			listener.Close()
			return strconv.Itoa(port)
		}
	}
}

func (m *machine) beginDay(day int) {
	m.env = m.env.With("DAY", strconv.Itoa(day))
}

// run gives a person's step to bash, and an agent's to the machine's shell.
func (m *machine) run(s step) (output string, ok bool) {
	const patience = 10 * time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	args, env := []string{"bash", "-c", s.command}, m.env
	if !s.byPerson {
		args[0] = m.shell
		env = env.With("AI_AGENT", "day").With("GSH_SESSION", s.dir+m.env.Get("DAY")).With("GSH_TIMEOUT", patience.String())
	}
	command := exec.CommandContext(ctx, "env", args...) // which searches the machine's PATH
	command.Dir, command.Env, command.WaitDelay = filepath.Join(m.home, s.dir), env, time.Second
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

func (m *machine) close() {
	if output, ok := m.run(step{command: "bash tear-down.sh", byPerson: true}); !ok {
		fmt.Fprint(os.Stderr, output)
	}
}
