package logins

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/fsys"
)

// CargoSettings returns the paths at which the user may keep Cargo's settings.
func (u User) CargoSettings() []string {
	home := u.located("CARGO_HOME", ".cargo")
	return []string{filepath.Join(home, "config"), filepath.Join(home, "config.toml")}
}

const cargoPrefix = "CARGO_REGISTRIES_"

// cargo covers the registries with a sparse index. Cargo's default one needs no login to download.
func (u User) cargo(publishing bool) Login {
	login := Login{Roots: u.rootsIn(fsys.JoinTexts(u.CargoSettings()...), "cainfo")}
	values := u.cargoRegistries()
	for _, variable := range slices.Sorted(maps.Keys(values)) {
		stem, isToken := strings.CutSuffix(variable, "_TOKEN")
		index, isSparse := strings.CutPrefix(values[stem+"_INDEX"], "sparse+")
		source, ok := registry("Cargo", hostpattern.SplitURL(index), values[variable])
		if !isToken || !isSparse || !ok {
			continue
		}
		if source.Use = credential.AsAuthorization; publishing {
			source.Methods = nil
		}
		login.Sources, login.Env = append(login.Sources, source), append(login.Env, variable+"="+source.Placeholder)
	}
	return login
}

// cargoRegistries returns each one's index and token, under the name of the variable that would set it.
func (u User) cargoRegistries() map[string]string {
	values := map[string]string{}
	set := func(variable, value string) {
		if value != "" && strings.HasPrefix(variable, cargoPrefix) {
			values[variable] = value
		}
	}
	home := u.located("CARGO_HOME", ".cargo")
	for _, path := range append(u.CargoSettings(), filepath.Join(home, "credentials"), filepath.Join(home, "credentials.toml")) {
		var file struct {
			Registries map[string]struct{ Index, Token string }
		}
		if text := fsys.JoinTexts(path); strings.Contains(text, "registries") {
			_ = toml.Unmarshal([]byte(text), &file) // Cargo reports a broken file
		}
		for name, entry := range file.Registries {
			stem := cargoPrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
			set(stem+"_INDEX", entry.Index)
			set(stem+"_TOKEN", entry.Token)
		}
	}
	for _, entry := range u.Env {
		name, value, _ := strings.Cut(entry, "=")
		set(name, value)
	}
	return values
}
