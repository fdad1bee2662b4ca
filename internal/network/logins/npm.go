package logins

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/fsys"
)

// NPMSettings returns the path of the user's .npmrc.
func (u User) NPMSettings() string {
	if u.Env.Get("npm_config_userconfig") != "" {
		return u.located("npm_config_userconfig", ".npmrc")
	}
	return u.located("NPM_CONFIG_USERCONFIG", ".npmrc")
}

// npmLogin is what .npmrc has for one registry.
type npmLogin struct {
	// prefix is the registry's address without its scheme, as in //host/path/.
	prefix string
	source credential.Source
}

func (u User) npmLogins(settings string) (found []npmLogin) {
	entries, cleartext := map[string]map[string]string{}, map[string]bool{}
	for line := range strings.Lines(settings) {
		key, value := setting(line)
		key, value = u.expand(key), u.expand(value)
		if at := strings.LastIndexByte(key, ':'); at > 0 && strings.HasPrefix(key, "//") {
			if entries[key[:at]] == nil {
				entries[key[:at]] = map[string]string{}
			}
			entries[key[:at]][key[at+1:]] = value
		} else if address := hostpattern.SplitURL(value); strings.HasSuffix(key, "registry") && address.Scheme == "http" {
			cleartext[address.Authority] = true
		}
	}
	// The longest prefix comes first, as npm has it.
	for _, prefix := range slices.SortedFunc(maps.Keys(entries), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		address := hostpattern.SplitURL("https:" + prefix)
		if cleartext[address.Authority] {
			address.Scheme = "http"
		}
		authorization := npmAuthorization(entries[prefix])
		if source, ok := registry("npm", address, authorization); ok && authorization != "" {
			// A code host's token opens more than its registry.
			source.Paths = []string{strings.TrimSuffix(address.Rest, "/") + "/"}
			found = append(found, npmLogin{prefix, source})
		}
	}
	return found
}

func npmAuthorization(entry map[string]string) string {
	password, err := base64.StdEncoding.DecodeString(entry["_password"])
	switch {
	case entry["_authToken"] != "":
		return "Bearer " + entry["_authToken"]
	case entry["_auth"] != "":
		return "Basic " + entry["_auth"]
	case len(password) > 0 && err == nil:
		return basic(entry["username"], string(password))
	}
	return ""
}

// expand replaces ${NAME} and ${NAME?}.
func (u User) expand(text string) string {
	before, rest, found := strings.Cut(text, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !found || !closed {
		return text
	}
	return before + u.Env.Get(strings.TrimSuffix(name, "?")) + u.expand(after)
}

func (u User) npm(publishing bool) Login {
	settings := fsys.JoinTexts(u.NPMSettings())
	login := Login{Roots: u.rootsIn(settings, "cafile")}
	for _, found := range u.npmLogins(settings) {
		source := found.source
		if publishing {
			source.Methods = nil
		}
		audits := source
		audits.Methods, audits.Paths = []string{"POST"}, []string{source.Paths[0] + "-/npm/v1/security/"}
		login.Sources = append(login.Sources, source, audits)
	}
	return login
}

// NPMPlaceholders returns the lines that take the place of the logins in .npmrc.
// Without a token of its own, npm would not try to publish.
func (u User) NPMPlaceholders() (lines string) {
	for _, found := range u.npmLogins(fsys.JoinTexts(u.NPMSettings())) {
		lines += found.prefix + ":_authToken=" + found.source.Placeholder + "\n"
	}
	return lines
}
