// Package setup wires coding agents to gsh, checks that wiring, and takes it out again.
//
// An agent's wiring is a list of parts, each of which can add itself to a file
// and drop itself from it. The agents' own files say which parts they need.
package setup

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"

	"gsh/internal/agent"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// Machine is what the wiring depends on.
type Machine struct {
	User workspace.User
	Env  environ.List
	// Program is the absolute path by which agents start gsh.
	Program string
	// System is set to wire the agents' managed settings, for every user. Root
	// then stands for /, if the files are for an image.
	System bool
	Root   string
}

// Program returns the path of the running gsh, as it was started: a package
// manager's link outlasts the versioned file behind it, and Codex's rule names
// the path that the hook was given.
func Program() (string, error) {
	if path, err := exec.LookPath(os.Args[0]); err == nil && agent.IsSelf(path) {
		return filepath.Clean(path), nil
	}
	return os.Executable()
}

// layout says where one agent's wiring lies. It is recorded, so that the wiring
// can be removed under another environment.
type layout struct {
	Program string `json:"program"`
	// Settings is the agent's folder, and Own the one for gsh's links.
	Settings string `json:"settings"`
	Own      string `json:"own"`
	// Startup is the file that sets PATH in the user's own shell.
	Startup string `json:"startup"`
	Managed bool   `json:"managed,omitempty"`
}

func (m Machine) layout(name agent.Name) layout {
	if m.System {
		return m.managedLayout(name)
	}
	data := agent.DataHome(m.User.Home, m.Env)
	l := layout{Program: m.Program, Settings: agent.Folder(name, m.User.Home, m.Env), Own: filepath.Join(data, "gsh", string(name))}
	if name == agent.Gemini {
		l.Startup = m.startupFile()
	}
	return l
}

// shell is the link by which the agent starts gsh. Several insist on the name bash.
func (l layout) shell() string { return filepath.Join(l.Own, "bash") }

// part is gsh's share of one file.
type part struct {
	// former, if set, is add as an earlier release did it.
	former func(content []byte) ([]byte, error)
	path   string
	// about says what the part does, for the person.
	about string
	// link is set when the file is a symbolic link, whose content is its target.
	link bool
	// executable is set for a script.
	executable bool
	// add returns content with the part in it. A missing file's content is nil.
	add func(content []byte) ([]byte, error)
	// drop returns content without it. original is the file as it was before add.
	drop func(content, original []byte) ([]byte, error)
}

// wiring is how one agent is wired.
type wiring struct {
	title string
	parts func(m Machine, l layout) []part
	// obstacles finds the settings that defeat the wiring in the project at root.
	obstacles func(m Machine, l layout, root string) []Obstacle
	// notes are what the person should know before they agree.
	notes []string
}

func wiringOf(name agent.Name) wiring {
	switch name {
	case agent.Claude:
		return claude()
	case agent.Codex:
		return codex()
	case agent.Gemini:
		return gemini()
	case agent.Opencode:
		return opencode()
	default:
		return pi()
	}
}

// Title returns the agent's name as its makers write it.
func Title(name agent.Name) string { return wiringOf(name).title }

// Notes returns what the person should know before wiring the agent.
func Notes(name agent.Name) []string { return wiringOf(name).notes }

// Obstacle is something that keeps an agent's commands from gsh.
type Obstacle struct {
	What, Fix string
	// Partial is set when commands are still guarded in the usual case.
	Partial bool
}

// Obstacles returns what defeats the agent's wiring in a workspace.
func (m Machine) Obstacles(name agent.Name, ws workspace.Workspace) []Obstacle {
	if m.System { // no other setting wins over managed ones
		if program := fsys.RealPath(m.Program); fsys.WithinAny(program, append([]string{m.User.Home}, m.User.Temp...)) {
			return []Obstacle{{
				What: "gsh itself is at " + program + ", which other users may not reach or should not trust",
				Fix:  "install it for the whole machine, and run `gsh setup " + string(name) + " --system` from there", Partial: true,
			}}
		}
		return nil
	}
	found := wiringOf(name).obstacles(m, m.layout(name), ws.Root)
	writable := m.User.Temp
	if !ws.TooWide {
		writable = slices.Concat(writable, ws.Roots())
	}
	program := fsys.RealPath(m.Program)
	if fsys.WithinAny(program, writable) {
		found = append(found, Obstacle{
			What: "gsh itself is at " + program + ", where commands may write",
			Fix:  "install it elsewhere, and run `gsh setup " + string(name) + "` from there", Partial: true,
		})
	}
	return found
}

// CheckOwner keeps `sudo gsh setup` from leaving files that the user cannot read.
func (m Machine) CheckOwner() error {
	name := m.Env.Get("SUDO_USER")
	if name == "" || os.Geteuid() != 0 || m.System {
		return nil
	}
	if account, err := user.Lookup(name); err == nil && account.Uid != "0" && fsys.RealPath(account.HomeDir) == m.User.Home {
		return errors.New("this would leave " + name + "'s settings owned by root; run it without sudo")
	}
	return nil
}

// Installed reports whether the agent is on PATH, or has been used.
func (m Machine) Installed(name agent.Name) bool {
	if len(m.onPath(string(name))) > 0 {
		return true
	}
	_, err := os.Stat(m.layout(name).Settings)
	return !errors.Is(err, fs.ErrNotExist)
}

// SetUp reports whether `gsh setup` has wired the agent.
func (m Machine) SetUp(name agent.Name) bool {
	return agent.TracesOf(name, m.stateDir()).IsSetUp()
}

// onPath returns every program of that name on PATH, in order.
func (m Machine) onPath(name string) (found []string) {
	for _, dir := range filepath.SplitList(m.Env.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}
