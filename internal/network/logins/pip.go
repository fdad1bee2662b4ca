package logins

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/fsys"
)

// IndexVariables hold the addresses of Python's package indexes.
var IndexVariables = [...]string{
	"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX",
}

// PipSettings returns the paths at which the user may keep pip's settings.
func (u User) PipSettings() []string {
	return []string{
		u.located("PIP_CONFIG_FILE", ".pip/pip.conf"), u.inConfig("pip/pip.conf"), filepath.Join(u.Home, "Library/Application Support/pip/pip.conf"),
	}
}

// UVSettings returns the path of uv's.
func (u User) UVSettings() string { return u.inConfig("uv/uv.toml") }

func (u User) pip() Login {
	settings := fsys.JoinTexts(append(u.PipSettings(), u.UVSettings())...)
	for _, name := range IndexVariables {
		settings += u.Env.Get(name) + "\n"
	}
	login := Login{Roots: u.rootsIn(settings, "cert")}
	for line := range strings.Lines(settings) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") || isProxySetting(line) {
			continue
		}
		for _, text := range addressesIn(line) {
			if source, ok := u.index(hostpattern.SplitURL(text)); ok && !slices.ContainsFunc(login.Sources, func(s credential.Source) bool { return s.Name == source.Name }) {
				login.Sources = append(login.Sources, source)
			}
		}
	}
	return login
}

func (u User) index(address hostpattern.URL) (source credential.Source, ok bool) {
	host, _ := hostpattern.ParseTarget(address.Authority, 443) // registry checks it
	authorization := u.fromNetrc(host.Host())
	if address.User != "" {
		authorization = basicFromURL(address.User)
	}
	source, ok = registry("pip", address, authorization)
	// An index keeps its files beside its list, which is the path's last part.
	list := strings.TrimSuffix(address.Rest, "/")
	source.Paths = []string{list[:max(strings.LastIndexByte(list, '/'), 0)] + "/"}
	if root, _, isDevpi := strings.Cut(list, "/+simple"); isDevpi && root != "" {
		source.Paths = nil // its files may be under another index
	}
	return source, ok && authorization != ""
}

func isProxySetting(line string) bool {
	key, _ := setting(line)
	return strings.HasSuffix(key, "proxy")
}

// addressesIn returns the web addresses in text.
func addressesIn(text string) (found []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r == '"' || r == '\'' }) {
		if at := max(strings.Index(word, "https://"), strings.Index(word, "http://")); at >= 0 {
			found = append(found, word[at:])
		}
	}
	return found
}

// WithoutLogins takes the user and password out of each web address in text.
func WithoutLogins(text string) string {
	for _, address := range addressesIn(text) {
		if login := hostpattern.SplitURL(address).User; login != "" {
			text = strings.Replace(text, "://"+login+"@", "://", 1)
		}
	}
	return text
}
