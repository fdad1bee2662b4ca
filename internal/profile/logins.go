package profile

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/network/logins"
	"gsh/internal/network/nethosts"
	"gsh/internal/network/sshagent"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// Owner returns the user whose logins a call may be granted.
func (in Input) Owner() logins.User {
	return logins.User{User: nethosts.User{
		Home: in.User.Home, Workspace: in.Workspace.Root, Env: in.Env,
		Writable: slices.Concat(in.Workspace.Roots(), in.Config.Sandbox.AllowedMounts, in.Standing.Dirs, in.Standing.Write),
	}}
}

// HasLogin reports whether the call is granted one of the logins.
func (in Input) HasLogin(names ...sensitive.Login) bool {
	return slices.ContainsFunc(slices.Concat(in.Standing.Logins, in.Grant.Logins), func(name string) bool { return slices.Contains(names, name) })
}

// proxiedLogins returns those that the call is granted, with the wider of two first.
func (in Input) proxiedLogins() (granted []logins.Login) {
	if box := in.Config.Sandbox; !box.Enabled || !box.NetworkIsolation || in.Grant.NoSandbox {
		return nil
	}
	for _, name := range slices.Backward(sensitive.Logins) {
		if in.HasLogin(name) {
			granted = append(granted, in.Owner().Get(name))
		}
	}
	return granted
}

// showSettings shows tools' settings without the logins in them, and with
// placeholders for those that the call may use.
func (b *builder) showSettings() {
	if !b.box.NetworkIsolation { // no proxy could put them back
		return
	}
	owner := b.Owner()
	for _, path := range owner.PipSettings() {
		b.rewrite(path, "PIP_CONFIG_FILE", logins.WithoutLogins)
	}
	b.rewrite(owner.UVSettings(), "", logins.WithoutLogins)
	for _, path := range owner.CargoSettings() {
		b.rewrite(path, "", withoutLinesFor("token"))
	}
	if b.HasLogin(sensitive.GH) {
		// gh learns its servers from the file, also when no token is in it.
		b.rewrite(owner.GHSettings(), "GH_CONFIG_DIR", func(text string) string { return withoutLinesFor("oauth_token")(text) + "\n" })
	}
	npmrc := fsys.RealPath(owner.NPMSettings())
	if at := slices.IndexFunc(b.StandIns, func(s sandbox.StandIn) bool { return s.Path == npmrc }); at >= 0 {
		if b.StandIns[at].Variable = "NPM_CONFIG_USERCONFIG"; b.HasLogin(sensitive.NPM, sensitive.NPMPublish) {
			b.StandIns[at].Content += "\n" + owner.NPMPlaceholders()
		}
	}
}

// rewrite gives a file a stand-in, if change finds anything in it.
func (b *builder) rewrite(path, variable string, change func(string) string) {
	content, err := fsys.Read(path, fsys.SmallFile)
	if err != nil {
		return
	}
	path, text := fsys.RealPath(path), string(fsys.NormalizeText(content))
	if shown := change(text); shown != text && !b.landmarks.Lifts(b.opened, path) && !fsys.WithinAny(path, b.box.Hide) {
		b.StandIns = append(b.StandIns, sandbox.StandIn{Path: path, Content: shown, Variable: variable})
	}
}

func withoutLinesFor(key string) func(string) string {
	return func(text string) string {
		var kept strings.Builder
		for line := range strings.Lines(text) {
			if name, _, _ := strings.Cut(strings.Replace(line, ":", "=", 1), "="); strings.TrimSpace(name) != key {
				kept.WriteString(line)
			}
		}
		return kept.String()
	}
}

// offerAgent opens the socket of gsh's ssh agent, and what ssh needs beside the keys.
func (b *builder) offerAgent() {
	if b.AgentSocket == "" {
		return
	}
	b.Readable, b.Sockets = append(b.Readable, b.AgentSocket), append(b.Sockets, b.AgentSocket)
	var files []string
	for _, key := range sshagent.KeyFiles(b.User.Home) {
		files = append(files, key+".pub", key+"-cert.pub")
	}
	for _, config := range sshagent.ConfigFiles(filepath.Join(b.User.Home, ".ssh/config"), b.User.Home) {
		files = append(files, config.Path)
	}
	for _, path := range files {
		if path = withRealParent(path); fsys.Exists(path) && b.Access(path) == sandbox.Hidden && !fsys.WithinAny(path, b.box.Hide) {
			addOnce(&b.Readable, path)
		}
	}
}

// withLogins leads tools to the logins that the call may use, and takes those of pip and uv out of their variables.
func (b *builder) withLogins(env environ.List) environ.List {
	if b.Backend == sandbox.Off {
		return env
	}
	for _, name := range logins.IndexVariables {
		if value := env.Get(name); value != "" && b.box.NetworkIsolation && !b.passes(name) {
			env = env.With(name, logins.WithoutLogins(value))
		}
	}
	for _, login := range b.logins {
		for _, entry := range login.Env {
			if name, value, _ := strings.Cut(entry, "="); !slices.Contains(b.Grant.Env, name) {
				env = env.With(name, value)
			}
		}
	}
	if b.AgentSocket != "" && !b.passes("SSH_AUTH_SOCK") {
		env = env.With("SSH_AUTH_SOCK", b.AgentSocket)
	}
	return env
}

// isReplacedByLogin reports whether a hidden file is no loss to the call, which
// must then not be offered the file itself. gh is offered its login by name.
func (b *builder) isReplacedByLogin(path string) bool {
	names := []string{sensitive.HomeOf(sensitive.GH)}
	for _, login := range b.Grant.Logins {
		names = append(names, sensitive.HomeOf(login))
	}
	if b.HasLogin(sensitive.Git) {
		names = append(names, ".netrc", ".config/git/credentials")
	}
	return slices.ContainsFunc(names, func(name string) bool { return fsys.Within(path, filepath.Join(b.User.Home, name)) })
}
