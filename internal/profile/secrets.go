package profile

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

const isMac = runtime.GOOS == "darwin"

// movedSecrets are the variables that tell a tool to keep its login elsewhere,
// each with the secret part of what it names.
var movedSecrets = [...][2]string{
	{"GNUPGHOME", ""}, {"PASSWORD_STORE_DIR", ""}, {"KUBECONFIG", ""}, {"NETRC", ""}, {"PGPASSFILE", ""},
	{"AWS_SHARED_CREDENTIALS_FILE", ""}, {"AWS_WEB_IDENTITY_TOKEN_FILE", ""}, {"AZURE_CONFIG_DIR", ""},
	{"GOOGLE_APPLICATION_CREDENTIALS", ""}, {"CLOUDSDK_CONFIG", ""}, {"SOPS_AGE_KEY_FILE", ""},
	{"DOCKER_CONFIG", "config.json"}, {"GH_CONFIG_DIR", "hosts.yml"}, {"CARGO_HOME", "credentials.toml"}, {"HF_HOME", "token"},
	{"CLAUDE_CONFIG_DIR", ".credentials.json"}, {"CODEX_HOME", "auth.json"},
}

func (b *builder) hideSecrets() {
	b.Hidden = append(b.Hidden, b.User.StateDir)
	b.hideBelow(b.User.Home, "")
	for _, moved := range [...][2]string{{"XDG_CONFIG_HOME", ".config/"}, {"XDG_DATA_HOME", ".local/share/"}} {
		if dir := b.variablePath(moved[0]); dir != "" && dir != filepath.Join(b.User.Home, moved[1]) {
			b.hideBelow(dir, moved[1])
		}
	}
	for _, moved := range movedSecrets {
		if b.passes(moved[0]) {
			continue
		}
		for _, path := range filepath.SplitList(b.Env.Get(moved[0])) {
			if path = filepath.Join(path, moved[1]); filepath.IsAbs(path) && !fsys.Within(path, "/dev") {
				b.hideIfThere(fsys.RealPath(path))
			}
		}
	}
	for _, path := range sensitive.SystemSecrets {
		if canRead(path) {
			b.hide(fsys.RealPath(path))
		}
	}
	b.hideConfigured()
	for _, path := range b.opened {
		if b.Access(path) == sandbox.Hidden {
			addOnce(&b.Readable, path)
		}
	}
}

// hideBelow hides the secrets in the home directory, or those whose names start
// with prefix in the folder that stands for it.
func (b *builder) hideBelow(dir, prefix string) {
	for _, name := range sensitive.HomeSecrets {
		relative, ok := strings.CutPrefix(name, prefix)
		if !ok {
			continue
		}
		found, there := b.listings.find(dir, relative)
		switch {
		case !there:
			b.await(b.listings.whereabouts(dir, relative))
		case name == ".npmrc" || name == ".yarnrc.yml":
			b.censor(found.target)
		case slices.Contains(sensitive.HomeSettings, name) && sensitive.HoldsNoSecret(found.target):
		case b.hide(found.target) && name == ".ssh":
			b.showPublicFiles(found.target)
		}
	}
}

func (b *builder) hideIfThere(path string) {
	if fsys.Exists(path) {
		b.hide(path)
	} else {
		b.await(path)
	}
}

// await has a secret hidden when it appears. Where commands can write, it may be their own.
func (b *builder) await(path string) {
	opens := func(granted string) bool { return fsys.Within(granted, path) }
	if b.Access(path) == sandbox.ReadOnly && !b.landmarks.Lifts(b.opened, path) && !slices.ContainsFunc(b.opened, opens) {
		b.Awaited = append(b.Awaited, path)
	}
}

// hide reports whether it did so.
func (b *builder) hide(path string) bool {
	if b.landmarks.Lifts(b.opened, path) || b.landmarks.IsBroad(path) {
		return false
	}
	addOnce(&b.Hidden, path)
	return true
}

// showPublicFiles keeps the files in ~/.ssh readable that the rules call harmless.
func (b *builder) showPublicFiles(dir string) {
	const most = 8 // each costs a mount
	names := slices.DeleteFunc(slices.Clone(b.listings.of(dir).names), func(name string) bool { return !sensitive.IsPublic(name) })
	slices.Sort(names)
	for _, name := range names[:min(len(names), most)] {
		b.Readable = append(b.Readable, filepath.Join(dir, name))
	}
}

// censor shows a package manager's settings without its logins, so that it
// still finds its registry.
func (b *builder) censor(path string) {
	if b.landmarks.Lifts(b.opened, path) {
		return
	}
	content, err := fsys.Read(path, fsys.SmallFile)
	if err != nil {
		return
	}
	var kept strings.Builder
	censored := false
	for line := range strings.Lines(string(fsys.NormalizeText(content))) {
		if sensitive.HoldsLogin(line) {
			censored = true
		} else {
			kept.WriteString(line)
		}
	}
	if censored {
		b.StandIns = append(b.StandIns, sandbox.StandIn{Path: path, Content: "# gsh has taken the logins out of this file.\n" + kept.String()})
	}
}
