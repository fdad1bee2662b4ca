//go:build unix

package supervisor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/profile"
	"gsh/internal/sys/environ"
)

// lendPnpmStore runs before each program. pnpm refuses a node_modules that names
// another store than its own, and the sandbox's is not always the user's. So
// for a call that runs pnpm, node_modules names the sandbox's.
func (g *guard) lendPnpmStore(c *call, args []string, dir string) {
	isPnpm := func(arg string) bool { return strings.TrimSuffix(filepath.Base(arg), ".cjs") == "pnpm" }
	if g.process == nil || len(g.profile.Layers) > 0 || !slices.ContainsFunc(args[:min(len(args), 2)], isPnpm) {
		return
	}
	users, inside := profile.PnpmStores(&g.profile, environ.List(g.process.Env()))
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; inside != "" && g.here.Workspace.Contains(dir); dir = filepath.Dir(dir) {
		if _, lent := c.pnpmStores[dir]; !lent {
			if c.pnpmStores == nil {
				c.pnpmStores = map[string]string{}
			}
			c.pnpmStores[dir] = cmp.Or(profile.SetPnpmStore(dir, inside), users)
		}
	}
}

// returnPnpmStores leaves each node_modules as the user's own pnpm expects it.
func (c *call) returnPnpmStores() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for dir, store := range c.pnpmStores {
		profile.SetPnpmStore(dir, store)
	}
	c.pnpmStores = nil
}
