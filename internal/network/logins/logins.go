// Package logins finds the logins that the user's tools keep, and describes them
// as credentials, so that commands use them through the proxy and never read them.
// It reads only the user's own files, since commands can write the project's.
package logins

import (
	"encoding/base64"
	"net/url"
	"path/filepath"
	"strings"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/nethosts"
	"gsh/internal/network/sshagent"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// User is whose logins they are.
type User struct{ nethosts.User }

// Login is what a command gets when it is granted one.
type Login struct {
	Sources []credential.Source
	// Env holds the variables that make the tool send its placeholders.
	Env environ.List
	// Roots are the files of certificates that the tool's settings name.
	Roots []string
}

// Get returns a login that goes through the proxy. It runs nothing.
func (u User) Get(name sensitive.Login) Login {
	switch name {
	case sensitive.NPM, sensitive.NPMPublish:
		return u.npm(name == sensitive.NPMPublish)
	case sensitive.Cargo, sensitive.CargoPublish:
		return u.cargo(name == sensitive.CargoPublish)
	case sensitive.Pip:
		return u.pip()
	case sensitive.GH:
		return u.gh()
	case sensitive.Git:
		return u.git()
	}
	return Login{}
}

// Has reports whether the user has a login.
func (u User) Has(name sensitive.Login) bool {
	if name == sensitive.SSH {
		return u.Env.Get("SSH_AUTH_SOCK") != "" || len(sshagent.KeyFiles(u.Home)) > 0
	}
	return len(u.Get(name).Sources) > 0
}

// located returns the path in a variable or, without one, the path below the home directory.
func (u User) located(variable, fallback string) string {
	if path := u.Env.Get(variable); filepath.IsAbs(path) && (u.Workspace == "" || !fsys.Within(path, u.Workspace)) {
		return path
	}
	return filepath.Join(u.Home, fallback)
}

func (u User) inConfig(path string) string {
	return filepath.Join(u.located("XDG_CONFIG_HOME", ".config"), path)
}

// setting splits a line of an INI file. A comment has no key.
func setting(line string) (key, value string) {
	key, value, found := strings.Cut(strings.TrimSpace(line), "=")
	if !found || strings.HasPrefix(key, "#") || strings.HasPrefix(key, ";") {
		return "", ""
	}
	return strings.TrimSpace(key), strings.Trim(strings.TrimSpace(value), `"'`)
}

// rootsIn returns the files that one key names.
func (u User) rootsIn(settings, wanted string) (files []string) {
	for line := range strings.Lines(settings) {
		if key, value := setting(line); strings.EqualFold(key, wanted) {
			if path := fsys.ExpandHome(value, u.Home); filepath.IsAbs(path) {
				files = append(files, path)
			}
		}
	}
	return files
}

// registry returns the credential for what lies below an address, or false when that is no web address.
func registry(tool string, address hostpattern.URL, authorization string) (source credential.Source, ok bool) {
	cleartext, port := address.Scheme == "http", uint16(443)
	if cleartext {
		port = 80
	}
	host, err := hostpattern.ParseTarget(address.Authority, port)
	if err != nil || !cleartext && address.Scheme != "https" {
		return source, false
	}
	name := "of " + tool + " for " + address.Authority + address.Rest
	return credential.Source{
		Credential: credential.Credential{
			Name: name, Placeholder: credential.PlaceholderFor(name), Hosts: []string{host.String()}, Methods: []string{"GET", "HEAD"},
			Use: credential.Unasked, Cleartext: cleartext,
		},
		Value:   credential.Fixed(authorization),
		Instead: "this login is only for downloading from the registry. To publish, run the tool's publish command by itself, which asks the user",
	}, true
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// basicFromURL takes what stands before the @.
func basicFromURL(login string) string {
	if plain, err := url.PathUnescape(login); err == nil {
		login = plain
	}
	user, password, _ := strings.Cut(login, ":")
	return basic(user, password)
}

// fromNetrc returns the Authorization header that ~/.netrc has for a host, or "".
// It ignores the entry named default, which would go to any.
func (u User) fromNetrc(host string) string {
	var machine, user, password string
	words := strings.Fields(fsys.JoinTexts(u.located("NETRC", ".netrc")))
	for i := 0; i+1 < len(words); i++ {
		switch key, value := words[i], strings.Trim(words[i+1], `"`); {
		case key == "default":
			machine = ""
		case key == "machine":
			machine, i = value, i+1
		case key == "login" && strings.EqualFold(machine, host):
			user, i = value, i+1
		case key == "password" && strings.EqualFold(machine, host):
			password, i = value, i+1
		}
	}
	if password == "" {
		return ""
	}
	return basic(user, password)
}
