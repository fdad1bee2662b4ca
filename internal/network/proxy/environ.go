package proxy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

// Endpoint says how one call's commands reach the proxy.
type Endpoint struct {
	// Port is the proxy's, on the loopback that commands see.
	Port uint16
	// Call is the id given to Open, and Secret is Config.Secret. Both are letters and digits.
	Call, Secret string
	// Allow holds every call's host patterns, whose localhost ports are
	// forwarded, and Granted this call's own, whose are not.
	Allow, Granted []string
	// Gated is set when the gate leads a direct connection to the host's loopback.
	Gated func() bool
	// Self is the path of gsh, which ssh runs to reach the proxy.
	Self string
}

// Environ returns env with the variables that point programs at the proxy, in
// place of the host's own, which may hold a company's password.
func Environ(env environ.List, e Endpoint) environ.List {
	port := strconv.Itoa(int(e.Port))
	// Some clients send no name unless there is also a password.
	url := "http://" + e.Call + ":" + cmp.Or(e.Secret, "x") + "@127.0.0.1:" + port
	direct := e.directHosts()
	noProxy := strings.Join(direct, ",")
	java := "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + port + " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" + port
	after := func(name, value string) string {
		if old := env.Get(name); old != "" {
			value = strings.TrimSuffix(old, " "+value) + " " + value
		}
		return name + "=" + value
	}
	added := environ.List{
		"http_proxy=" + url, "https_proxy=" + url, "all_proxy=" + url, "no_proxy=" + noProxy,
		"HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, "ALL_PROXY=" + url, "NO_PROXY=" + noProxy,
		// These outrank a company proxy named in npm's own configuration.
		"npm_config_proxy=" + url, "npm_config_https_proxy=" + url, "npm_config_noproxy=" + noProxy,
		"NODE_USE_ENV_PROXY=1",
		"GIT_HTTP_PROXY_AUTHMETHOD=basic", // or git would not give the call's id
		after("MAVEN_OPTS", java+" -Daether.connector.http.useSystemProperties=true"),
		after("GRADLE_OPTS", java),
	}
	// Every JVM announces this variable on stderr, so it is set only when it can help.
	if len(e.Allow)+len(e.Granted) > 0 {
		added = append(added, after("JAVA_TOOL_OPTIONS", java))
	}
	if e.Self != "" && env.Get("GIT_SSH") == "" {
		added = append(added, "GIT_SSH_COMMAND="+SSHCommand(env.Get("GIT_SSH_COMMAND"), e.Self))
	}
	return append(env.Without(func(name string) bool {
		_, replaced := added.Lookup(name)
		return replaced
	}), added...)
}

// directHosts names the sandbox's own loopback, except a spelling that a pattern
// opens on the host without a forwarded port or the gate: only the proxy leads there.
func (e Endpoint) directHosts() []string {
	direct := []string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}
	for i, text := range slices.Concat(e.Allow, e.Granted) {
		t, err := hostpattern.ParseTarget(text, 0)
		forwarded := t.Port != 0 && i < len(e.Allow)
		if at := slices.Index(direct, t.Host()); err == nil && at >= 0 && !forwarded && (e.Gated == nil || !e.Gated()) {
			direct = slices.Delete(direct, at, at+1)
		}
	}
	return direct
}

// configuredSSH is a shell command that runs core.sshCommand, which the
// variable would otherwise override.
const configuredSSH = `gsh_ssh() { eval "$(git config core.sshCommand || echo ssh)" '"$@"'; }; gsh_ssh`

// SSHCommand returns the sandbox's GIT_SSH_COMMAND, given the user's and gsh's
// path. It turns multiplexing off, since a master's socket would lead outside.
func SSHCommand(current, self string) string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	helper := quote(strings.ReplaceAll(self, "%", "%%")) + " " + ConnectFlag + " '%h' %p"
	return cmp.Or(current, configuredSSH) + " -o ControlMaster=no -o ControlPath=none -o " + quote("ProxyCommand="+helper)
}
