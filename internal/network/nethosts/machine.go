package nethosts

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// User is whose settings are read, and whose tools are asked.
type User struct {
	Home, Workspace string
	Env             environ.List
	// Writable lists what commands can change besides the workspace and the temp folders.
	Writable []string
}

// machine reads files and runs tools outside the sandbox, and so keeps away
// from everything that a sandboxed command could have written.
type machine struct {
	home, workspace string
	env             environ.List
	// writable holds all that commands can change.
	writable []string
	cacheDir string
}

func newMachine(u User) *machine {
	home, workspaceRoot, env := u.Home, u.Workspace, u.Env
	m := &machine{home: home, workspace: workspaceRoot}
	if user, err := workspace.CurrentUser(env.With("HOME", home)); err == nil {
		m.writable, m.cacheDir = user.Temp, filepath.Join(user.StateDir, "hosts")
	}
	for _, path := range u.Writable {
		m.writable = append(m.writable, fsys.RealPath(path))
	}
	if workspaceRoot != "" {
		m.writable = append(m.writable, fsys.RealPath(workspaceRoot))
	}
	path := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), m.untrusted)
	m.env = env.Without(func(name string) bool {
		return loadsCode(name) || workspaceRoot != "" && strings.Contains(env.Get(name), workspaceRoot)
	}).With("HOME", home).With("PATH", strings.Join(path, string(filepath.ListSeparator)))
	return m
}

func loadsCode(variable string) bool {
	switch variable {
	case "BASH_ENV", "ENV", "NODE_OPTIONS", "NODE_PATH", "RUBYOPT", "RUBYLIB", "GIT_DIR", "GIT_WORK_TREE":
		return true
	}
	return strings.HasPrefix(variable, "LD_") || strings.HasPrefix(variable, "DYLD_") || strings.HasPrefix(variable, "PYTHON")
}

func (m *machine) untrusted(path string) bool {
	return !filepath.IsAbs(path) || fsys.WithinAny(filepath.Clean(path), m.writable) || fsys.WithinAny(fsys.RealPath(path), m.writable)
}

// find returns the path of an installed tool, or "".
func (m *machine) find(tool string) string {
	for _, dir := range filepath.SplitList(m.env.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, tool)); err == nil && !m.untrusted(path) {
			return path
		}
	}
	return ""
}

const toolTimeout = 4 * time.Second

// run returns a tool's output. The root folder is the one place above which
// no project's configuration can lie.
func (m *machine) run(path string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), toolTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.WaitDelay = "/", 100*time.Millisecond
	// Asking a question must not make a tool download anything.
	cmd.Env = append(slices.Clone(m.env), "GOTOOLCHAIN=local", "RUSTUP_AUTO_INSTALL=0", "COREPACK_ENABLE_NETWORK=0",
		"npm_config_update_notifier=false", "npm_config_logs_max=0")
	output, err := cmd.Output()
	return string(output), err
}

// located returns the path in a variable or, without one, the path below the home directory.
func (m *machine) located(variable, fallback string) string {
	return m.env.PathOr(variable, m.inHome(fallback))
}

func (m *machine) inHome(path string) string { return filepath.Join(m.home, path) }

func (m *machine) inConfig(path string) string {
	return filepath.Join(m.located("XDG_CONFIG_HOME", ".config"), path)
}

// variables returns NAME=value lines for the names that start with a prefix, in any case.
func (m *machine) variables(prefixes ...string) string {
	return strings.Join(m.env.Without(func(name string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) })
	}), "\n") + "\n"
}
