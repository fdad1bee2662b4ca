package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
	"gsh/internal/sys/safetext"
	"gsh/internal/workspace"
)

// ProjectFile is the name of a workspace's own configuration.
const ProjectFile = ".gsh.toml"

type loader struct {
	user       workspace.User
	workspace  workspace.Workspace
	env        environ.List
	systemFile string

	config Config
	// extraCritical joins the critical files last, so that no layer replaces it.
	extraCritical []string
	// locks take effect once all the administrator's files are read. lockFiles hold them.
	locks, lockFiles []string
	// reading lists the files that are being applied, outermost first.
	reading  []string
	included []inclusion
	// stated is every layer's settings, without comments or layout, for Audit.Policy.
	stated []byte
	// Whoever lists the ports to publish, or locks that list, means no others unless they say so.
	publishSet, autoPublishSet bool
}

// Load merges the defaults, the administrator's file, the user's, the
// workspace's and gsh's own environment. A fault in any of them is an *Error.
func Load(user workspace.User, ws workspace.Workspace, env environ.List) (Config, error) {
	return newLoader(user, ws, env).load()
}

// administratorFile is a variable so that tests can link a gsh with another. Nothing
// may change it at run time, since that would be a way round the locks.
var administratorFile = "/etc/gsh/config.toml"

func newLoader(user workspace.User, ws workspace.Workspace, env environ.List) *loader {
	systemFile := administratorFile
	if runtime.GOOS == "windows" {
		systemFile = `C:\ProgramData\gsh\config.toml`
	}
	return &loader{user: user, workspace: ws, env: env, systemFile: systemFile, config: Default()}
}

// UserFile returns the path of the user's file, which need not exist.
func UserFile(user workspace.User, env environ.List) string {
	path := env.Get("GSH_CONFIG")
	if path == "" {
		return filepath.Join(user.ConfigDir, "config.toml")
	}
	// Agents' settings files pass variables on without a shell to expand them.
	path = fsys.ExpandHome(path, user.Home)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func (l *loader) load() (Config, error) {
	for _, step := range [...]func() error{l.loadOwnFiles, l.loadProject, l.loadEnvironment, l.checkIncluded} {
		if err := step(); err != nil {
			return Config{}, err
		}
	}
	l.config.Policy.Critical = lists.Union(l.config.Policy.Critical, l.extraCritical)
	if !l.autoPublishSet && (l.publishSet || l.config.Locks("network.publish")) {
		l.config.Network.AutoPublish = false
	}
	l.config.Policy.AllowedHosts = slices.Clip(l.config.Network.Allow)
	sum := sha256.Sum256(l.stated)
	l.config.Audit.Policy = hex.EncodeToString(sum[:8])
	return l.config, nil
}

// loadOwnFiles applies the administrator's files and the user's.
func (l *loader) loadOwnFiles() error {
	l.config.UserFile = UserFile(l.user, l.env)
	// The usual file is protected even while GSH_CONFIG names another.
	l.config.Files = lists.Union([]string{l.systemFile, l.dropInDir(), UserFile(l.user, nil)}, []string{l.config.UserFile, l.projectFile()})
	dropIns, err := l.dropIns()
	if err != nil {
		return err
	}
	for _, path := range append([]string{l.systemFile}, dropIns...) {
		if _, err := l.loadFile(path, Administrator); err != nil {
			return err
		}
	}
	l.config.Locked = l.locks
	if l.isApplied(l.config.UserFile) {
		return nil
	}
	found, err := l.loadFile(l.config.UserFile, User)
	if err == nil && !found && l.env.Get("GSH_CONFIG") != "" {
		return &Error{Source: l.config.UserFile, Message: "GSH_CONFIG names this file, but it does not exist; create it or unset GSH_CONFIG"}
	}
	return err
}

func (l *loader) loadFile(path string, owner Owner) (found bool, err error) {
	content, found, err := readFile(path)
	if !found {
		return false, err
	}
	// With dotfiles kept in a repository, the link's target may be in the workspace.
	l.config.Files = lists.Union(l.config.Files, []string{fsys.RealPath(path)})
	return true, l.apply(path, owner, content)
}

func readFile(path string) (content []byte, found bool, err error) {
	content, err = fsys.ReadEdited(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil:
		return nil, false, &Error{Source: path, Message: "cannot read the configuration: " + err.Error() + "; make it a readable file, or remove it"}
	}
	return content, true, nil
}

func (l *loader) projectFile() string { return filepath.Join(l.workspace.Root, ProjectFile) }

func (l *loader) loadProject() error {
	path := l.projectFile()
	if path == l.config.UserFile {
		return nil
	}
	content, found, err := readFile(path)
	if !found {
		return err
	}
	trusted, err := l.trusts(content)
	if err != nil {
		return err
	}
	if trusted {
		return l.apply(path, Project, content)
	}
	return l.apply(path, UntrustedProject, content)
}

func (l *loader) loadEnvironment() error {
	for _, variable := range [...]struct{ name, key string }{{"GSH_MODE", "mode"}, {"GSH_TIMEOUT", "timeout"}} {
		text := l.env.Get(variable.name)
		if text == "" {
			continue
		}
		setting := &value{key: variable.key, kind: unstable.String, text: text}
		applied, err := l.applyTree(variable.name, User, &value{items: []*value{setting}})
		if err != nil {
			return err
		}
		if variable.key == "timeout" && len(applied.Ignored) == 0 {
			l.config.FixedTimeout = true
		}
	}
	return nil
}

func (l *loader) warn(text string) {
	l.config.Warnings = append(l.config.Warnings, safetext.Line(text))
}
