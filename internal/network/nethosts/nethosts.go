// Package nethosts finds the hosts that everyday work in a workspace needs, so
// that one request can cover them all. It knows no registry: it reads the
// user's configuration and asks the installed tools for their defaults.
package nethosts

import (
	"net/netip"
	"slices"
	"strings"
	"sync"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/lists"
)

// CommonHosts returns host patterns, each with its port, for the registries of the
// user's package managers, the repository's remotes and gh. The first call
// runs programs and can take a few seconds; their answers are then cached.
// Package managers' files inside the workspace are not read, because commands
// can write them.
func (u User) CommonHosts() []string {
	m := newMachine(u)
	sources := []func() []string{m.remotes, m.gh, m.node, m.golang, m.python, m.cargo, m.ruby, m.maven}
	found := make([][]string, len(sources))
	var running sync.WaitGroup
	for i, source := range sources {
		running.Go(func() { found[i] = source() })
	}
	running.Wait()
	hosts := slices.Concat(found...)
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// HostsOf returns the part of CommonHosts that one program talks to.
func (u User) HostsOf(program string) (hosts []string, known bool) {
	m := newMachine(u)
	for programs, source := range map[string]func() []string{
		"git": m.remotes, "gh": m.gh, "npm pnpm yarn bun": m.node, "go": m.golang, "pip pip3 uv poetry pdm pipenv": m.python,
		"cargo": m.cargo, "gem bundle": m.ruby,
	} {
		if lists.In(program, programs) {
			return source(), true
		}
	}
	return nil, false
}

// hostsIn returns host:port for each HTTP URL in text.
func hostsIn(texts ...string) []string {
	var hosts []string
	for word := range strings.FieldsFuncSeq(strings.Join(texts, " "), func(r rune) bool {
		return r <= ' ' || strings.ContainsRune(`"',|<>`, r)
	}) {
		if at := strings.Index(word, "https://"); at >= 0 {
			hosts = append(hosts, hostOf(hostpattern.SplitURL(word[at:]).Authority, 443)...)
		} else if at := strings.Index(word, "http://"); at >= 0 {
			hosts = append(hosts, hostOf(hostpattern.SplitURL(word[at:]).Authority, 80)...)
		}
	}
	return hosts
}

// hostOf returns one pattern, or none for what is not a host or is an address
// that should never hide in a list of ordinary ones.
func hostOf(authority string, defaultPort uint16) []string {
	target, err := hostpattern.ParseTarget(authority, defaultPort)
	if err != nil {
		return nil
	}
	if target.Addr.IsValid() {
		class := hostpattern.List{}.CheckAddress(netip.AddrPortFrom(target.Addr, target.Port), nil)
		if class == hostpattern.Metadata || class == hostpattern.LinkLocal {
			return nil
		}
	}
	return []string{target.String()}
}

// settings returns the values of the keys with one of the given endings, with
// their continuation lines. That much is the same in INI, TOML and YAML.
func settings(text string, endings ...string) string {
	var values strings.Builder
	wanted := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		if key, _, _ := strings.Cut(strings.Replace(line, "=", " ", 1), " "); !strings.Contains(key, "://") {
			key = strings.ToLower(strings.ReplaceAll(strings.Trim(key, `"':`), "_", "-"))
			wanted = slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
		}
		if wanted {
			value, _, _ := strings.Cut(line, " #")
			values.WriteString(value + "\n")
		}
	}
	return values.String()
}
