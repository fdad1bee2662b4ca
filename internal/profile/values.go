package profile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/fsys"
)

// SecretValues returns the values that an ordinary call may not see, also those
// that a grant or a setting opens to it.
func SecretValues(in Input) []sensitive.Value {
	var values []sensitive.Value
	for _, entry := range in.Env {
		if name, text, _ := strings.Cut(entry, "="); isSecret(name, text) {
			values = appendValue(values, name, text)
		}
	}
	b := &builder{Input: in, state: in.User.StateOf(in.Workspace), listings: listings{}}
	b.hideDotenvs()
	values = append(values, b.valuesInSettings()...)
	templates := b.templatesIn(in.Workspace.Root)
	for _, file := range b.StandIns {
		// Opening a password manager's pipe would make it ask for the password.
		if info, err := os.Stat(file.Path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _ := fsys.Read(file.Path, fsys.SmallFile) // no command can read it either
		for _, assigned := range dotenv.Parse(content) {
			if assigned.IsSecret() {
				// As the file spells it, and as a program gets it.
				values = appendValue(appendValue(values, assigned.Name, assigned.Value), assigned.Name, unescaped(assigned.Value))
			}
		}
		if dir := filepath.Dir(file.Path); dir != in.Workspace.Root {
			templates += b.templatesIn(dir)
		}
	}
	return slices.DeleteFunc(values, func(value sensitive.Value) bool { return strings.Contains(templates, value.Text) })
}

// appendValue also adds the password in a URL. A path only says where a secret is.
func appendValue(values []sensitive.Value, name, text string) []sensitive.Value {
	if filepath.IsAbs(text) && fsys.NearestExisting(text) != string(filepath.Separator) {
		return values
	}
	values = append(values, sensitive.Value{Name: name, Text: text})
	if _, hasLogin := hostWithLogin(text); hasLogin {
		_, authority, _ := strings.Cut(text, "://")
		authority, _, _ = strings.Cut(authority, "/")
		_, password, _ := strings.Cut(authority[:strings.LastIndexByte(authority, '@')], ":")
		values = append(values, sensitive.Value{Name: name, Text: password})
	}
	return values
}

func unescaped(value string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(value)
}

// templatesIn returns the text of the dotenv files in dir that git tracks, such as .env.example.
func (b *builder) templatesIn(dir string) (text string) {
	for _, name := range b.listings.of(dir).names {
		isDotenv := strings.HasPrefix(strings.TrimPrefix(name, "."), "env.") || strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".dev.vars")
		if path := filepath.Join(dir, name); isDotenv && !sensitive.IsEnvFile(name) && b.isCommitted(path) {
			content, _ := fsys.Read(path, fsys.SmallFile) // an unreadable one exempts nothing
			text += string(fsys.NormalizeText(content)) + "\n"
		}
	}
	return text
}

// valuesInSettings returns the secrets in the home directory's logins and
// settings, in the project's settings for agents, and in its remotes' addresses.
func (b *builder) valuesInSettings() (values []sensitive.Value) {
	add := func(secrets []sensitive.Finding) {
		for _, secret := range secrets {
			values = append(values, sensitive.Value{Name: secret.Name, Text: strings.TrimSpace(secret.Text)})
		}
	}
	inspect := func(dir string, names ...string) {
		for _, name := range names {
			if file, there := b.listings.find(dir, name); there && (!b.Workspace.Contains(dir) || !b.isCommitted(file.path)) {
				_, secrets := sensitive.Inspect(file.target)
				add(secrets)
			}
		}
	}
	for _, file := range b.settingsWithSecrets() {
		add(file.secrets)
	}
	inspect(b.User.Home, sensitive.HomeLogins...)
	inspect(b.Workspace.Root, sensitive.WorkspaceSettings...)
	if dir := b.Workspace.CommonDir; dir != "" {
		_, secrets := sensitive.Inspect(filepath.Join(dir, "config"))
		add(secrets)
	}
	return values
}
