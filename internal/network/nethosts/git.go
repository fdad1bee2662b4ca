package nethosts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/fsys"
)

// remotes asks git, which applies includes and insteadOf.
func (m *machine) remotes() []string {
	git := m.find("git")
	if git == "" || m.workspace == "" {
		return nil
	}
	listing, _ := m.run(git, "-C", m.workspace, "-c", "safe.directory=*", "remote", "--verbose")
	var seen, hosts []string
	for line := range strings.Lines(listing) {
		if words := strings.Fields(line); len(words) >= 2 && !slices.Contains(seen, words[1]) {
			seen = append(seen, words[1])
			hosts = append(hosts, m.remoteHost(words[1])...)
		}
	}
	return hosts
}

func (m *machine) remoteHost(remote string) []string {
	switch url := hostpattern.SplitURL(remote); url.Scheme {
	case "http", "https":
		return hostsIn(remote)
	case "ssh", "git+ssh", "ssh+git":
		return m.sshHost(url.Authority)
	case "":
		// user@host:path, unless a slash comes first.
		if host, _, ok := strings.Cut(remote, ":"); ok && !strings.Contains(host, "/") {
			return m.sshHost(hostpattern.SplitURL(host).Authority)
		}
	}
	return nil
}

// sshHost follows an alias in the user's ssh configuration.
func (m *machine) sshHost(authority string) []string {
	target, err := hostpattern.ParseTarget(authority, 0)
	if err != nil {
		return nil
	}
	config, ssh := m.inHome(".ssh/config"), m.find("ssh")
	if _, err := os.Stat(config); err != nil || ssh == "" {
		return hostOf(authority, 22)
	}
	effective, _ := m.run(ssh, "-G", "-F", config, "-o", "CanonicalizeHostname=no", "--", target.Host())
	value := func(key string) string {
		_, rest, _ := strings.Cut("\n"+effective, "\n"+key+" ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	configured, _ := hostpattern.ParseTarget("host:"+value("port"), 0)
	return hostOf(cmp.Or(value("hostname"), target.Host()), cmp.Or(target.Port, configured.Port, 22))
}

const gitHub = "github.com"

// GHServer is one that gh is logged in to, with the hosts that take its token.
type GHServer struct {
	Name  string
	Hosts []string
}

// GHServers lists them.
func (u User) GHServers() []GHServer {
	return newMachine(u).ghServers()
}

func (m *machine) ghServers() (servers []GHServer) {
	names := strings.Fields(m.env.Get("GH_HOST"))
	dir := cmp.Or(m.env.Get("GH_CONFIG_DIR"), m.inConfig("gh"))
	for line := range strings.Lines(fsys.JoinTexts(filepath.Join(dir, "hosts.yml"))) {
		// The servers are the keys at the top level.
		if name, ok := strings.CutSuffix(strings.TrimRight(line, " \r\n"), ":"); ok && hostOf(name, 443) != nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	hasToken := m.env.Get("GH_TOKEN")+m.env.Get("GITHUB_TOKEN") != ""
	if !slices.Contains(names, gitHub) && (len(names) == 0 || hasToken && m.env.Get("GH_HOST") == "") && m.find("gh") != "" {
		names = append(names, gitHub)
	}
	for _, name := range names {
		hosts := hostOf(name, 443)
		// A company's own server has its API on the same host.
		switch {
		case name == gitHub:
			hosts = append(hosts, "api."+name+":443", "uploads."+name+":443")
		case strings.HasSuffix(name, ".ghe.com"):
			hosts = append(hosts, hostOf("api."+name, 443)...)
		}
		servers = append(servers, GHServer{name, hosts})
	}
	return servers
}

// gh returns the hosts of gh's servers, and those of their downloads.
func (m *machine) gh() (hosts []string) {
	for _, server := range m.ghServers() {
		if hosts = append(hosts, server.Hosts...); server.Name == gitHub {
			hosts = append(hosts, "codeload."+gitHub+":443", "*.githubusercontent.com:443")
		}
	}
	return hosts
}

// SSHHost returns the host:port to which the user's ssh takes a host, or host:port. It is "" for what is neither.
func (u User) SSHHost(destination string) string {
	return strings.Join(newMachine(u).sshHost(destination), "")
}
