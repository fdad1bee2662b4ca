package logins

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// GHSettings returns the path of the file in which gh lists its servers.
func (u User) GHSettings() string {
	return filepath.Join(cmp.Or(u.Env.Get("GH_CONFIG_DIR"), u.inConfig("gh")), "hosts.yml")
}

func (u User) gh() (login Login) {
	hasToken := slices.ContainsFunc([]string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, func(name string) bool {
		return u.Env.Get(name) != ""
	})
	if !hasToken && !strings.Contains(fsys.JoinTexts(u.GHSettings()), ":") {
		return login
	}
	placeholder := credential.PlaceholderFor("gh")
	login.Env = environ.List{"GH_TOKEN=" + placeholder, "GH_ENTERPRISE_TOKEN=" + placeholder}
	for _, server := range u.GHServers() {
		login.Sources = append(login.Sources, credential.Source{
			Credential: credential.Credential{Name: "of gh for " + server.Name, Placeholder: placeholder, Hosts: server.Hosts},
			// gh knows whether the token is in a variable, its file or the keyring.
			Value: func(hostpattern.Target) (string, error) {
				return u.askAtRoot(credential.Printer{Path: "gh", Args: []string{"auth", "token", "--hostname", server.Name}})
			},
		})
	}
	return login
}

// askAtRoot runs a tool in the one folder above which no project's settings can lie.
func (u User) askAtRoot(printer credential.Printer) (string, error) {
	printer.Dir = "/"
	return u.Ask(printer)
}

// git gives commands a credential helper that knows only the placeholder. git
// sends that when a server asks for a login, as it would the real one.
func (u User) git() (login Login) {
	settings := fsys.JoinTexts(u.located("GIT_CONFIG_GLOBAL", ".gitconfig"), u.inConfig("git/config"))
	if u.Env.Get("GIT_CONFIG_NOSYSTEM") == "" {
		settings += fsys.JoinTexts(cmp.Or(u.Env.Get("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	stores := []string{filepath.Join(u.Home, ".git-credentials"), u.inConfig("git/credentials"), u.located("NETRC", ".netrc")}
	// On macOS, git's own settings name the keychain.
	if !strings.Contains(settings, "[credential") && !slices.ContainsFunc(stores, fsys.Exists) && runtime.GOOS != "darwin" {
		return login
	}
	placeholder := credential.PlaceholderFor("git")
	count, _ := strconv.Atoi(u.Env.Get("GIT_CONFIG_COUNT"))
	for _, helper := range []string{"", "!f() { echo username=gsh; echo password=" + placeholder + "; }; f"} {
		login.Env = append(login.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=credential.helper", count), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, helper))
		count++
	}
	login.Env, login.Roots = append(login.Env, "GIT_CONFIG_COUNT="+strconv.Itoa(count)), u.rootsIn(settings, "sslCAInfo")
	login.Sources = []credential.Source{{
		Credential: credential.Credential{Name: "of git", Placeholder: placeholder, Hosts: []string{"*", "!*:22"}, Use: credential.AsAuthorization, Optional: true},
		Value:      u.gitAuthorization,
	}}
	return login
}

// gitAuthorization asks the user's own helpers what they have for one host.
func (u User) gitAuthorization(target hostpattern.Target) (string, error) {
	addresses := []string{"https://" + strings.TrimSuffix(target.String(), ":443")}
	if target.IsLocalhost() { // the gate does not see how it was spelt
		port := strconv.Itoa(int(target.Port))
		addresses = []string{"http://localhost:" + port, "http://127.0.0.1:" + port, "https://localhost:" + port, "https://127.0.0.1:" + port}
	}
	for _, address := range addresses {
		answer, err := u.askAtRoot(credential.Printer{
			// The store comes last, for when only the repository's settings name it.
			Path: "git", Args: []string{"-c", "credential.helper=store", "credential", "fill"}, Input: "url=" + address + "\n\n",
			Env: []string{"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never"},
		})
		if fields := environ.List(strings.Split(answer, "\n")); err == nil && fields.Get("password") != "" {
			return basic(fields.Get("username"), fields.Get("password")), nil
		}
	}
	if authorization := u.fromNetrc(target.Host()); authorization != "" {
		return authorization, nil
	}
	return "", errors.New("git has no login for this host")
}
