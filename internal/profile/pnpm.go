//go:build unix

package profile

import (
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// PnpmStores returns the user's store, and the one that a sandbox with this environment uses.
func PnpmStores(p *sandbox.Profile, env environ.List) (users, inside string) {
	for _, cache := range p.Caches {
		if cache.Variable == pnpmStoreVariable {
			return cache.Path, env.Get(pnpmStoreVariable)
		}
	}
	return "", ""
}

// SetPnpmStore changes the store that a project's node_modules names. It returns
// the one that it named before, or "" if it changed nothing.
func SetPnpmStore(project, store string) (before string) {
	record := filepath.Join(project, "node_modules", ".modules.yaml")
	content, _ := fsys.ReadNoLinks(record, fsys.SmallFile)
	for line := range strings.Lines(string(content)) {
		// The file is YAML, or in later versions JSON. The value ends in the store's version.
		key, value, _ := strings.Cut(line, ":")
		if before = filepath.Dir(strings.Trim(value, " \"',\r\n")); strings.Trim(key, ` "`) != "storeDir" || before == store || !filepath.IsAbs(before) {
			continue
		}
		file, err := fsys.OpenFileNoLinks(record, os.O_WRONLY|os.O_TRUNC)
		if err != nil {
			break // pnpm then says which store it expected
		}
		defer file.Close()
		_, _ = file.WriteString(strings.Replace(string(content), line, strings.Replace(line, before, store, 1), 1))
		return before
	}
	return ""
}
