package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gsh/internal/config"
	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// Credentials returns those that the proxy adds to a call's requests, and why
// any that is configured cannot be.
func Credentials(in Input) (sources []credential.Source, problems []string) {
	sources, problems = in.configuredCredentials()
	for _, login := range in.proxiedLogins() {
		sources = append(sources, login.Sources...)
	}
	return sources, problems
}

func (in Input) configuredCredentials() (sources []credential.Source, problems []string) {
	for _, configured := range in.Config.Credentials {
		source, found := in.sourceOf(configured)
		switch box := in.Config.Sandbox; {
		case in.Grant.NoSandbox || slices.Contains(in.Standing.With(in.Grant).Env, configured.Env): // it gets the real variable
		case !box.Enabled || !box.NetworkIsolation:
			problems = append(problems, fmt.Sprintf("the credential %s is not used: it needs the sandbox's proxy, which is switched off", configured.Env))
		case !found:
			problems = append(problems, fmt.Sprintf(
				"the credential %s has no value: it is neither in gsh's environment nor in the workspace's .env, and has no command", configured.Env))
		default:
			sources = append(sources, source)
		}
	}
	return sources, problems
}

func (in Input) sourceOf(c config.Credential) (source credential.Source, found bool) {
	source.Credential = credential.Credential{Name: c.Env, Placeholder: credential.PlaceholderFor(c.Env), Hosts: c.Hosts, Methods: c.Methods, Paths: c.Paths}
	source.Instead = "if the task needs this request, ask the user to change that [[credential]] in gsh's configuration"
	if len(c.Command) == 0 {
		value := in.ownValueOf(c.Env)
		source.Value = credential.Fixed(value)
		return source, value != ""
	}
	source.Reuse = fmt.Sprintf("%q", append([]string{c.Dir}, c.Command...))
	source.Value = func(hostpattern.Target) (string, error) {
		return in.Owner().Ask(credential.Printer{Path: c.Command[0], Args: c.Command[1:], Dir: c.Dir})
	}
	return source, true
}

// ownValueOf looks in gsh's environment, and then where dotenv libraries do.
func (in Input) ownValueOf(name string) string {
	value := in.Env.Get(name)
	for _, file := range [...]string{".env.local", ".env"} {
		if value != "" {
			break
		}
		content, _ := fsys.Read(filepath.Join(in.Workspace.Root, file), fsys.SmallFile) // it need not exist
		for _, entry := range dotenv.Parse(content) {
			if entry.Name == name {
				value = entry.Value
			}
		}
	}
	return value
}

// addCredentials lets commands read the certificate with which the proxy opens TLS.
func (b *builder) addCredentials() {
	sources, _ := b.configuredCredentials()
	b.logins = b.proxiedLogins()
	for _, login := range b.logins {
		sources, b.Network.Roots = append(sources, login.Sources...), append(b.Network.Roots, login.Roots...)
	}
	for _, source := range sources {
		b.Network.Credentials = append(b.Network.Credentials, source.Credential)
	}
	if !slices.ContainsFunc(b.Network.Credentials, func(c credential.Credential) bool { return !c.Cleartext }) {
		return
	}
	b.Network.TrustDir, b.Network.Roots = filepath.Join(b.state, "certificates"), append(b.Network.Roots, credential.RootsIn(b.Env)...)
	_ = os.MkdirAll(b.Network.TrustDir, 0o700) // the keeper reports it
	b.Readable = append(b.Readable, b.Network.TrustDir)
}

// withPlaceholders also takes out a variable whose name does not show that it is secret.
func (b *builder) withPlaceholders(env environ.List) environ.List {
	for _, configured := range b.Config.Credentials {
		at := slices.IndexFunc(b.Network.Credentials, func(c credential.Credential) bool { return c.Name == configured.Env })
		if at >= 0 {
			env = env.With(configured.Env, b.Network.Credentials[at].Placeholder)
		} else if !b.passes(configured.Env) {
			env = env.Without(func(name string) bool { return name == configured.Env })
		}
	}
	return env
}
