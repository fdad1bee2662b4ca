package decide

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"gsh/internal/config"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
	"gsh/policy"
)

// Kind is a kind of thing that a person can open ahead of time.
type Kind string

// The kinds.
const (
	Dir    Kind = "dir"
	Read   Kind = "read"
	Port   Kind = "port"
	Host   Kind = "host"
	Socket Kind = "socket"
	Env    Kind = "env"
	Tool   Kind = "tool"
)

// Kinds lists them all.
var Kinds = [...]Kind{Dir, Read, Port, Host, Socket, Env, Tool}

// Thing returns the finding whose approval opens a thing. A relative path starts at dir.
func (d *Decider) Thing(kind Kind, value, dir string) (finding policy.Finding, err error) {
	var needs policy.Grant
	switch {
	case value == "":
		err = errors.New("it is empty")
	case kind == Tool:
		finding, err = d.tool(value)
	case kind == Port:
		needs.Network, err = portPattern(value)
	case kind == Host:
		needs.Network, err = hostPattern(value)
	case kind == Env:
		needs.Env, err = variableName(value)
		value, _, _ = strings.Cut(value, "=") // the rest may be the secret
	default:
		value = fsys.RealPath(fsys.From(dir, fsys.ExpandHome(value+"/", d.Place.Home)))
		needs, err = d.pathGrant(kind, value)
	}
	if text := string(kind) + " " + value; kind != Tool {
		finding = policy.Finding{Verdict: policy.Allow, Text: text, Key: text, Needs: needs, Always: policy.Rule{Action: policy.Allow, Grant: needs}}
	}
	if lock := d.LockOn(finding); err == nil && lock != "" {
		err = errors.New("the administrator's configuration locks " + lock)
	}
	if err == nil {
		err = config.CheckWritable(finding.Always, workspace.User{Home: d.Place.Home})
	}
	if err != nil {
		return finding, fmt.Errorf("cannot allow %s %.200q: %w", kind, value, err)
	}
	return finding, nil
}

func (d *Decider) tool(name string) (policy.Finding, error) {
	finding, known := d.Rules.ForTool(name)
	switch {
	case !known:
		return finding, errors.New("gsh has ready-made grants only for " + strings.Join(policy.Tools(), ", "))
	case !finding.Needs.Widens():
		return finding, errors.New("there is nothing for it on this machine")
	}
	return finding, nil
}

func portPattern(value string) ([]string, error) {
	port, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(value, "localhost"), ":"), 10, 16)
	if err != nil || port == 0 {
		return nil, errors.New("a port is a number from 1 to 65535")
	}
	return []string{"localhost:" + strconv.FormatUint(port, 10)}, nil
}

func hostPattern(value string) ([]string, error) {
	if _, rest, isURL := strings.Cut(value, "://"); isURL {
		host, _, _ := strings.Cut(rest, "/")
		return nil, fmt.Errorf("name only the host, as in `gsh allow host %s`", host[strings.LastIndexByte(host, '@')+1:])
	}
	if strings.HasPrefix(value, "!") {
		return nil, errors.New("an exception belongs in network.allow, in the configuration")
	}
	_, err := hostpattern.Parse(value)
	return []string{value}, err
}

func variableName(value string) ([]string, error) {
	if strings.ContainsFunc(value, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}) {
		return nil, errors.New("give only the variable's name, as in `gsh allow env NPM_TOKEN`")
	}
	return []string{value}, nil
}

func (d *Decider) pathGrant(kind Kind, path string) (policy.Grant, error) {
	info, statErr := os.Stat(path)
	grant, problem := policy.Grant{Read: []string{path}}, ""
	switch {
	case d.isOwnFile(path):
		problem = "gsh's own files are never opened"
	case kind == Dir:
		grant, problem = policy.Grant{Dirs: []string{path}}, d.whyNoDir(path)
	case d.landmarks().IsBroad(path):
		problem = "it holds too much; name what you mean inside it"
	case kind == Socket && statErr != nil && !errors.Is(statErr, os.ErrNotExist), kind == Read && statErr != nil:
		problem = errors.Unwrap(statErr).Error()
	case kind == Socket && statErr == nil && info.Mode()&(os.ModeSocket|os.ModeDir) == 0:
		problem = "it is not a socket"
	case kind == Socket && d.Config.Locks("sandbox.sockets"):
		problem = "the administrator's configuration locks sandbox.sockets"
	}
	if problem != "" {
		return grant, errors.New(problem)
	}
	return grant, nil
}

func (d *Decider) whyNoDir(path string) string {
	info, err := os.Stat(path)
	inHome, _ := fsys.Below(path, d.Place.Home)
	switch {
	case fsys.Within(d.Place.Home, path):
		return "that would open the whole home directory; name a folder inside it"
	case d.Workspace.Contains(path):
		return "it is in the workspace, where all but the protected files are open already"
	case fsys.WithinAny(inHome, sensitive.HomeSecrets), fsys.WithinAny(path, sensitive.SystemSecrets):
		return "it holds secrets, which stay hidden in an opened folder; `gsh allow read` shows them"
	case err == nil && !info.IsDir():
		return "it is not a folder"
	case !fsys.MayWrite(path):
		return "you may not write there yourself"
	}
	return ""
}

func (d *Decider) isOwnFile(path string) bool {
	return fsys.WithinAny(path, d.Place.OwnFiles) && !d.Workspace.Contains(path)
}

func (d *Decider) landmarks() sensitive.Landmarks {
	place := &d.Place
	return sensitive.Landmarks{Home: place.Home, Workspace: place.Workspace, CommonDir: place.CommonDir, Roots: place.Roots, Temp: place.Temp}
}
