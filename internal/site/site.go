// Package site works out where a call happens: for which user, in which
// session and workspace, under which configuration and policy.
package site

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"gsh/internal/approval"
	"gsh/internal/config"
	"gsh/internal/decide"
	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/network/proxy"
	"gsh/internal/profile"
	"gsh/internal/site/session"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

// WorkspaceVariable names the workspace outright.
const WorkspaceVariable = "GSH_WORKSPACE"

// Site is the setting of a call or a subcommand.
type Site struct {
	Env environ.List
	// Dir is the starting directory's real path.
	Dir       string
	User      workspace.User
	Session   *session.Session
	Workspace workspace.Workspace
	// Config is zero until Configure is called.
	Config config.Config
	// standing is what the rules give to every command, less the paths that are missing.
	standing policy.Grant
	// Person is set when a person sits at gsh's own terminal.
	Person bool
}

// Here returns this process's site, without its configuration.
func Here() (*Site, error) {
	env := environ.List(os.Environ())
	dir, err := syscall.Getwd()
	if err != nil || !filepath.IsAbs(dir) {
		// Most subcommands still work in a directory that has been removed.
		dir = string(filepath.Separator)
	}
	return At(dir, env, session.Identify(env))
}

// At returns the site of a session's call in dir, without its configuration.
func At(dir string, env environ.List, id session.ID) (*Site, error) {
	user, err := workspace.CurrentUser(env)
	if err != nil {
		return nil, err
	}
	s := &Site{Env: env, Dir: dir, User: user, Session: session.Open(user.StateDir, id)}
	s.Workspace, err = s.chooseWorkspace()
	return s, err
}

func (s *Site) chooseWorkspace() (workspace.Workspace, error) {
	if named := s.Env.Get(WorkspaceVariable); named != "" {
		found, err := workspace.Named(named)
		if err != nil {
			return found, fmt.Errorf("%s: %w; set it to the project's folder, or unset it", WorkspaceVariable, err)
		}
		return found, nil
	}
	if s.Session.Declared {
		root, err := s.Session.Root()
		if err != nil {
			return workspace.Workspace{}, err
		}
		// A link put in the first workspace's place must not lead elsewhere.
		if real, err := filepath.EvalSymlinks(root); root != "" && err == nil && real == root {
			return workspace.Find(root, s.User.Home), nil
		}
	}
	return workspace.Find(s.Dir, s.User.Home), nil
}

// Configure reads the configuration, and adds what the user has approved for
// this project and this session.
func (s *Site) Configure() (err error) {
	if s.Config, err = config.Load(s.User, s.Workspace, s.Env); err != nil {
		return err
	}
	store := approval.Open(s.User)
	approved := store.SessionRules(s.Workspace.Root, s.Session.Text)
	if !s.Config.Locks("rule") {
		approved = append(store.ProjectRules(s.Workspace.Root, s.Workspace.Project()), approved...)
	}
	for _, rule := range approved {
		// The lock may be newer than the approval.
		if s.Config.LockAgainst(rule.Grant) == "" {
			s.Config.Policy.Rules = append(s.Config.Policy.Rules, rule)
		}
	}
	s.findStanding()
	return nil
}

// findStanding works out what goes into every call's own sandbox. A folder that
// is gone, or has become a link, has to be asked for again.
func (s *Site) findStanding() {
	for i := range s.Config.Policy.Rules {
		rule := &s.Config.Policy.Rules[i]
		grant := &rule.Grant
		if len(rule.Command) == 0 && approval.MadeRule(*rule) && slices.ContainsFunc(grant.Write, isMissing) {
			rule.Command = []string{">"} // a redirection asked for it, and a program would need the folder around it
		}
		grant.Dirs = slices.DeleteFunc(grant.Dirs, func(dir string) bool { return !fsys.IsRealDir(dir) })
	}
	s.standing = s.Config.Common().Local()
	s.standing.Write = slices.DeleteFunc(slices.Clone(s.standing.Write), isMissing)
}

func isMissing(path string) bool { return fsys.NearestExisting(path) != path }

// Request starts a request that is made here.
func (s *Site) Request(command string) approval.Request {
	return approval.Request{
		Workspace: s.Workspace.Root, Project: s.Workspace.Project(), Session: s.Session.Text, Dir: s.Dir, Command: command,
		RulesLocked: s.Config.Locks("rule"),
	}
}

// Confined returns this site with the sandbox on, whatever the user has waived.
func (s Site) Confined() *Site {
	box := &s.Config.Sandbox
	box.Enabled, box.NetworkIsolation = true, true
	if box.FilesystemMode == config.FilesystemOff {
		box.FilesystemMode = config.WorkspaceOnly
	}
	return &s
}

// ProfileInput describes the sandbox of an ordinary call here.
func (s *Site) ProfileInput() profile.Input {
	return profile.Input{Config: s.Config, User: s.User, Workspace: s.Workspace, Dir: s.Dir, Env: s.Env, Created: s.Session.Created, Standing: s.standing}
}

// Decider returns the decider of an ordinary call here.
func (s *Site) Decider() *decide.Decider { return decide.New(s.Setting()) }

// Setting returns what a decider goes by here.
func (s *Site) Setting() decide.Setting {
	box := s.Config.Sandbox
	_, spareCaches := s.User.CachesOf(s.Workspace, s.Config.Policy.Mode == policy.ReadOnly)
	place := policy.Place{
		Roots: s.Workspace.Roots(), GitDir: s.Workspace.GitDir, CommonDir: s.Workspace.CommonDir,
		Home: s.User.Home, Temp: append(slices.Clip(s.User.Temp), spareCaches), Writable: box.AllowedMounts, Readable: box.Read,
		Unconfined: box.FilesystemMode == config.FilesystemOff,
		OwnFiles:   append([]string{s.User.ConfigDir, s.User.StateDir}, s.Config.Files...),
		Sandboxed:  box.Enabled, NetworkClosed: box.Enabled && box.NetworkIsolation, Gated: box.Enabled && box.Gate && runtime.GOOS == "linux",
		Created: s.Session.Created, Changed: s.Session.Changed, Person: s.Person,
		Hosts: sync.OnceValue(s.commonHosts), SandboxValue: s.sandboxValue, HasLogin: s.hasLogin, SSHHost: s.sshHost,
	}
	if !s.Workspace.TooWide {
		place.Workspace = s.Workspace.Root
	}
	return decide.Setting{
		Config: &s.Config, Workspace: s.Workspace, Place: place, ConfigHome: filepath.Dir(s.User.ConfigDir), Standing: s.standing,
		Origins: draft.OriginsIn(s.User.StateDir), Signing: sync.OnceValue(s.signing), Profile: sync.OnceValue(s.profile),
	}
}

func (s *Site) profile() *sandbox.Profile {
	built, _, _ := profile.Build(s.ProfileInput()) // only a grant can make it fail
	return &built
}

func (s *Site) signing() git.Signing {
	if !profile.MaySign(s.User, s.Workspace) {
		return git.Signing{}
	}
	return git.Repo{Root: s.Workspace.Root, GitDir: s.Workspace.GitDir}.Signing()
}

// sandboxValue knows the variables of the sandbox's that name a program to run.
func (s *Site) sandboxValue(name string) string {
	if strings.HasPrefix(name, "GIT_CONFIG_") && profile.MaySign(s.User, s.Workspace) {
		return profile.WithSigner(s.Env).Get(name)
	}
	if name != "GIT_SSH_COMMAND" {
		return ""
	}
	self, _ := os.Executable() // without it no sandbox has started
	return proxy.SSHCommand(s.Env.Get(name), self)
}
