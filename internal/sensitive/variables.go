package sensitive

import (
	"slices"
	"strings"
)

// IsSecretVariable reports whether an environment variable's name marks its
// value as a token, key or password. The sandbox hides such a variable, and the
// log redacts what is assigned to it.
func IsSecretVariable(name string) bool {
	name = strings.ToUpper(name)
	switch name {
	case "AWS_ACCESS_KEY_ID", "SSHPASS", "DOCKER_AUTH_CONFIG", "BW_SESSION":
		return true
	case "XDG_SESSION_COOKIE", "PULSE_COOKIE": // a desktop session's id, and a path
		return false
	}
	words := strings.Split(name, "_")
	// git fails when it finds GIT_CONFIG_COUNT without its keys.
	if strings.HasPrefix(name, "GIT_CONFIG_") || slices.Contains(words, "PUBLIC") || slices.Contains(words, "PUBLISHABLE") {
		return false
	}
	for _, word := range words {
		switch word {
		case "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIALS", "PGPASSWORD", "AUTHTOKEN":
			return true
		}
	}
	switch words[len(words)-1] {
	case "KEY", "DSN", "JWT":
		return len(words) > 1
	}
	return EndsAsSecret(name) || strings.HasPrefix(name, "OP_SESSION_") ||
		strings.Contains(name, "_PRIVATE_KEY") || strings.Contains(name, "_API_KEY")
}

// EndsAsSecret is the part of IsSecretVariable that also holds for an option, a
// header or a JSON key, where only the end counts: --password-stdin takes none.
func EndsAsSecret(name string) bool {
	for _, end := range [...]string{
		"token", "secret", "password", "passwd", "passphrase", "authorization", "cookie", "credential", "credentials",
		"apikey", "api-key", "api_key", "accesskey", "access-key", "access_key", "secretkey", "secret-key", "secret_key",
		"privatekey", "private_key", "accountkey", "account-key", "secret_key_base",
		"_pass", "-pass", "_pwd", "_auth", "_pat",
	} {
		// Comparing the last byte spares most of a log's words the slower test.
		n := len(name) - len(end)
		if n >= 0 && name[len(name)-1]|0x20 == end[len(end)-1] && strings.EqualFold(name[n:], end) {
			return true
		}
	}
	return false
}

// CodeVariables lists the variables that are known to make a program load or
// run other code.
func CodeVariables(program string) []string {
	names := []string{"LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "LESSOPEN", "RIPGREP_CONFIG_PATH"}
	if program != "git" && program != "gh" {
		return names
	}
	return append(names, "GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_EXTERNAL_DIFF", "GIT_EXEC_PATH",
		"GIT_PROXY_COMMAND", "GIT_TEMPLATE_DIR", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_GLOBAL",
		"GIT_CONFIG_SYSTEM", "GIT_PAGER", "GH_PAGER", "PAGER", "GH_BROWSER", "GH_CONFIG_DIR")
}

// MayChooseCode reports whether a variable is one of CodeVariables, or is named
// like one that makes a program run other code or send its secrets elsewhere.
func MayChooseCode(name string) bool {
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, "GIT_AUTHOR_") || strings.HasPrefix(name, "GIT_COMMITTER_") {
		return false
	}
	has := func(test func(s, part string) bool, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return test(name, part) })
	}
	return slices.Contains(CodeVariables("git"), name) || name == "ENV" || name == "PS4" || name == "IFS" ||
		has(strings.HasPrefix, "LD_", "DYLD_", "GLIBC_", "GCONV_", "BASH", "GSH_", "GIT_", "SSH_", "XDG_", "PYTHON", "PERL", "RUBY", "GEM_",
			"BUNDLE_", "NPM_", "YARN_", "PIP_", "UV_", "CARGO_", "RUSTC", "TF_CLI", "LESS", "OPENSSL_", "SSL_", "GOFLAGS", "MAKEF") ||
		has(strings.HasSuffix, "PATH", "HOME", "DIR", "_FILE", "OPTS", "OPTIONS", "PAGER", "EDITOR", "VISUAL", "BROWSER", "SHELL",
			"_COMMAND", "_CMD", "_RSH", "ASKPASS", "PROXY", "_HOST", "RC") ||
		has(strings.Contains, "CONFIG", "ENDPOINT", "PLUGIN", "PRELOAD")
}
