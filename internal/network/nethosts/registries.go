package nethosts

import (
	"net"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/network/proxy"
	"gsh/internal/sys/fsys"
)

func (m *machine) node() []string {
	config := fsys.JoinTexts(m.located("NPM_CONFIG_USERCONFIG", ".npmrc"), m.inHome(".yarnrc"), m.inHome(".yarnrc.yml"),
		m.inHome(".bunfig.toml"), m.inConfig("pnpm/rc")) + m.variables("NPM_CONFIG_", "YARN_", "BUN_CONFIG_")
	hosts := hostsIn(settings(config, "registry", "registryserver", "registry-server"))
	for _, tool := range []string{"npm", "pnpm", "yarn"} {
		hosts = append(hosts, m.ask(tool, config, "config", "get", "registry")...)
	}
	return hosts
}

func (m *machine) golang() []string {
	config := fsys.JoinTexts(m.inConfig("go/env"), m.inHome("Library/Application Support/go/env")) + m.variables("GO")
	return append(hostsIn(m.env.Get("GOPROXY")), m.cached("go", config, func(path string) []string {
		output, _ := m.run(path, "env", "GOPROXY", "GOSUMDB")
		proxies, sums, _ := strings.Cut(output, "\n")
		// GOSUMDB is "off", or a name with an optional "+key" and an optional URL.
		words := strings.Fields(sums)
		if len(words) == 1 && words[0] != "off" {
			name, _, _ := strings.Cut(words[0], "+")
			sums = "https://" + name
		}
		return hostsIn(proxies, sums)
	})...)
}

// pipDefaults prints the default index and the second host that holds its files.
const pipDefaults = `from pip._internal.models.index import PyPI as index
print(index.simple_url, "https://" + index.file_storage_domain)`

func (m *machine) python() []string {
	config := fsys.JoinTexts("/etc/pip.conf", "/etc/xdg/pip/pip.conf", m.located("PIP_CONFIG_FILE", ".pip/pip.conf"), m.inConfig("pip/pip.conf"),
		m.inHome("Library/Application Support/pip/pip.conf"), "/etc/uv/uv.toml", m.inConfig("uv/uv.toml")) + m.variables("PIP_", "UV_")
	hosts := hostsIn(settings(config, "url", "index", "find-links"))
	replaced := len(hostsIn(settings(config, "index-url"))) > len(hostsIn(settings(config, "extra-index-url")))
	if replaced {
		return hosts
	}
	return append(hosts, m.ask("python3", "", "-I", "-c", pipDefaults)...)
}

func (m *machine) ruby() []string {
	return m.ask("gem", fsys.JoinTexts("/etc/gemrc", m.inHome(".gemrc"), m.inConfig("gem/gemrc")), "sources", "--list")
}

func (m *machine) maven() []string {
	config := fsys.JoinTexts(m.inHome(".m2/settings.xml"))
	// Asked offline for a plugin that does not exist, Maven names the repository that it would try.
	hosts := m.cached("mvn", config, func(path string) []string {
		output, _ := m.run(path, "--offline", "--batch-mode", "--quiet", "invalid.example:none:1:none")
		_, repository, _ := strings.Cut(output, "Cannot access ")
		repository, _, _ = strings.Cut(repository, ")")
		return hostsIn(repository)
	})
	for part := range strings.SplitSeq("-->"+config, "<!--") {
		_, part, _ = strings.Cut(part, "-->")
		for _, element := range strings.Split(part, "<url>")[1:] {
			url, _, _ := strings.Cut(element, "<")
			hosts = append(hosts, hostsIn(url)...)
		}
	}
	return hosts
}

func (m *machine) cargo() []string {
	home := m.located("CARGO_HOME", ".cargo")
	config := fsys.JoinTexts(filepath.Join(home, "config.toml"), filepath.Join(home, "config")) + m.variables("CARGO_REGISTR")
	hosts := hostsIn(settings(config, "index", "registry"))
	// An index names the host of its downloads in a file that cargo keeps.
	indexes, _ := filepath.Glob(filepath.Join(home, "registry", "index", "*", "config.json"))
	for _, index := range indexes {
		_, downloads, _ := strings.Cut(fsys.JoinTexts(index), `"dl"`)
		downloads, _, _ = strings.Cut(downloads, ",")
		hosts = append(hosts, hostsIn(downloads)...)
	}
	if settings(config, "replace-with") != "" {
		return hosts
	}
	for _, index := range m.cached("cargo", config, m.cargoDefault) {
		hosts = append(hosts, index)
		// Before the first download, all we know is that the files lie beside the index.
		if domain, ok := strings.CutPrefix(index, "index."); ok && len(indexes) == 0 && strings.Contains(domain, ".") {
			hosts = append(hosts, "*."+domain)
		}
	}
	return hosts
}

// cargoDefault sees which host cargo asks of a proxy that refuses everything,
// since no stable command prints it.
func (m *machine) cargoDefault(path string) []string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil
	}
	defer listener.Close()
	closed, asked := proxy.New(proxy.Config{}), make(firstRefusal, 1)
	if _, err := closed.Open("", proxy.Access{}, asked); err != nil {
		return nil
	}
	go closed.Serve(listener)
	probe := *m
	probe.env = slices.Concat(m.env, []string{"no_proxy=", "NO_PROXY="})
	_, _ = probe.run(path, "--config", "http.proxy='http://"+listener.Addr().String()+"'", "--config", "net.retry=0", "search", "gsh")
	select {
	case host := <-asked:
		return []string{host}
	default:
		return nil
	}
}

// firstRefusal keeps the first host that a proxy refuses.
type firstRefusal chan string

func (asked firstRefusal) Refused(refusal proxy.Refusal) {
	select {
	case asked <- refusal.Host:
	default:
	}
}

func (firstRefusal) Connected() {}
