package profile

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/fsys"
)

// usualLogins are the files in hidden folders that libraries look for, and
// whose absence they report without naming them.
var usualLogins = [...]string{
	".aws/credentials", ".aws/config", ".kube/config", ".config/gcloud/application_default_credentials.json",
}

// traceSecrets names the hidden files for whose lack a program may fail.
func (b *builder) traceSecrets() {
	for _, standIn := range b.StandIns {
		if sensitive.IsEnvFile(filepath.Base(standIn.Path)) && strings.Contains(standIn.Content, "=\n") {
			b.Traced = append(b.Traced, standIn.Path)
		}
	}
	for _, path := range b.Hidden {
		if !strings.HasSuffix(path, "_history") {
			b.Traced = append(b.Traced, path)
		}
	}
	for _, name := range usualLogins {
		if path := filepath.Join(b.User.Home, name); slices.Contains(b.Hidden, filepath.Dir(path)) && fsys.Exists(path) {
			b.Traced = append(b.Traced, path)
		}
	}
	b.Traced = slices.DeleteFunc(b.Traced, b.isReplacedByLogin)
}

// BlankedIn returns the names whose values a .env file's stand-in lacks.
func BlankedIn(path string) []string {
	content, _ := fsys.Read(path, fsys.SmallFile)
	_, names := dotenv.WithoutSecrets(content)
	return names
}
