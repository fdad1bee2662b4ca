package nethosts

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/network/hostpattern"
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

// gh returns the servers that gh is logged in to, with those of their API.
func (m *machine) gh() []string {
	servers := strings.Fields(m.env.Get("GH_HOST"))
	dir := cmp.Or(m.env.Get("GH_CONFIG_DIR"), m.inConfig("gh"))
	for line := range strings.Lines(read(filepath.Join(dir, "hosts.yml"))) {
		// The servers are the keys at the top level.
		if server, ok := strings.CutSuffix(strings.TrimRight(line, " \r\n"), ":"); ok {
			servers = append(servers, hostOf(server, 443)...)
		}
	}
	if len(servers) == 0 && m.find("gh") != "" {
		servers = []string{gitHub}
	}
	var hosts []string
	for _, server := range servers {
		hosts = append(hosts, hostOf(server, 443)...)
		// A company's own server has its API on the same host.
		switch name := strings.TrimSuffix(server, ":443"); {
		case name == gitHub:
			hosts = append(hosts, "api."+name+":443", "uploads."+name+":443", "codeload."+name+":443", "*.githubusercontent.com:443")
		case strings.HasSuffix(name, ".ghe.com"):
			hosts = append(hosts, hostOf("api."+name, 443)...)
		}
	}
	return hosts
}
