package profile

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/config"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
	"gsh/sandbox"
)

// spareTemp is the sandbox's own, for when the host's temp folders are read-only.
const spareTemp = "/dev/shm"

// Visible returns the variables in env that every command may see.
func Visible(settings config.Sandbox, env environ.List) environ.List {
	if !settings.Enabled {
		return env
	}
	return (&builder{Input: Input{Env: env}, box: settings}).visibleVariables()
}

func (b *builder) visibleVariables() environ.List {
	env := make(environ.List, 0, len(b.Env))
	for _, entry := range b.Env {
		name, value, _ := strings.Cut(entry, "=")
		leadsOutside := b.Backend != sandbox.Off && LeadsToSocket(name)
		if !leadsOutside && !isSecret(name, value) || b.passes(name) {
			env = append(env, entry)
		}
	}
	return env
}

func (b *builder) environment() environ.List {
	env := b.withLogins(b.withPlaceholders(b.visibleVariables()))
	if b.Backend != sandbox.Off && !isMac && !slices.ContainsFunc(b.User.Temp, b.writable) {
		env = env.With("TMPDIR", spareTemp)
	}
	quieten := func(name, value string) {
		if b.Backend != sandbox.Off && env.Get(name) == "" {
			env = env.With(name, value)
		}
	}
	if b.Backend != sandbox.Off && MaySign(b.User, b.Workspace) {
		env = WithSigner(env)
	}
	// uv warns when it cannot link from its cache, which is another mount.
	quieten("UV_LINK_MODE", "copy")
	// These look for a new version of themselves, which a closed network would report as blocked.
	if b.box.NetworkIsolation {
		quieten("npm_config_update_notifier", "false")
		quieten("PIP_DISABLE_PIP_VERSION_CHECK", "1")
	}
	return env
}

// passes reports whether the user lets this call have a variable.
func (b *builder) passes(name string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	return slices.ContainsFunc(b.box.PassEnv, matches) || slices.ContainsFunc(b.Grant.Env, matches)
}

func isSecret(name, value string) bool {
	// A switch such as SKIP_SECRET_CHECK=1 gives nothing away.
	switch strings.ToLower(value) {
	case "", "0", "1", "true", "false", "yes", "no", "on", "off", "none":
		return false
	}
	// HOST_PWD is a working directory, where DB_PWD is a password.
	if strings.HasSuffix(name, "_PWD") && filepath.IsAbs(value) {
		if _, err := os.Stat(value); err == nil {
			return false
		}
	}
	if sensitive.IsSecretVariable(name) {
		return true
	}
	host, hasLogin := hostWithLogin(value)
	if !hasLogin || host == "localhost" || host == "127.0.0.1" {
		return false
	}
	// Without its address a package manager would turn to a public registry.
	name = strings.ToUpper(name)
	return !strings.Contains(name, "PROXY") && !strings.Contains(name, "INDEX") && !strings.Contains(name, "REGISTRY") && !strings.HasPrefix(name, "GIT_CONFIG_")
}

// hostWithLogin returns the host of the first URL in text, if that has a password.
func hostWithLogin(text string) (host string, hasLogin bool) {
	_, authority, _ := strings.Cut(text, "://")
	if end := strings.IndexAny(authority, "/ \n"); end >= 0 {
		authority = authority[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	if at < 0 || !strings.Contains(authority[:at], ":") {
		return "", false
	}
	host, _, _ = strings.Cut(authority[at+1:], ":")
	return host, true
}
