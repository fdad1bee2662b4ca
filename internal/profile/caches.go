package profile

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// toolCache is a folder that a tool must write to. The host later runs what is
// in its own, so commands never change that.
type toolCache struct {
	// The tool's folder is the one in variable, or else usual, below the home
	// directory. The cache is the part of it that is named, or all of it.
	variable, usual, part string
	// downloads is set when the tool writes there only what it fetches.
	downloads bool
	// atPrompt is set for a tool that hooks into the prompt. A -c call is not given its variable.
	atPrompt bool
}

var toolCaches = [...]toolCache{
	{variable: "XDG_CACHE_HOME", usual: ".cache"}, // Go's builds, pip, uv, Yarn, Deno, ccache and many more
	{variable: "GOCACHE"},
	{variable: "GOMODCACHE", downloads: true},
	{variable: "GOPATH", usual: "go", part: "pkg", downloads: true},
	{variable: "npm_config_cache", usual: ".npm"},
	{variable: "YARN_GLOBAL_FOLDER", usual: ".yarn/berry"},
	{variable: "BUN_INSTALL_CACHE_DIR", usual: ".bun/install/cache"},
	{variable: "PIP_CACHE_DIR"},
	{variable: "UV_CACHE_DIR"},
	{variable: "UV_TOOL_DIR", usual: ".local/share/uv/tools"}, // uvx takes a lock there
	{variable: "CARGO_HOME", usual: ".cargo", downloads: true},
	{variable: "GRADLE_USER_HOME", usual: ".gradle"},
	{variable: "NUGET_PACKAGES", usual: ".nuget/packages", downloads: true},
	{variable: "PUB_CACHE", usual: ".pub-cache", downloads: true},
	{variable: "_ZO_DATA_DIR", usual: ".local/share/zoxide", atPrompt: true},
	{usual: ".m2"},
	{usual: ".ivy2"},
}

// macCaches do not follow XDG_CACHE_HOME on macOS.
var macCaches = [...]toolCache{
	{variable: "GOCACHE", usual: "Library/Caches/go-build"},
	{variable: "PIP_CACHE_DIR", usual: "Library/Caches/pip"},
	{variable: "YARN_CACHE_FOLDER", usual: "Library/Caches/Yarn"},
}

func (b *builder) addCaches() {
	if b.box.FilesystemMode == config.AllowList || b.writable(b.User.Home) {
		return
	}
	layers, spares := b.User.CachesOf(b.Workspace, b.readOnly())
	if !fsys.Exists(spares) && os.MkdirAll(spares, 0o700) != nil {
		return // tools then say that their cache is read-only
	}
	b.Writable, b.CacheLayers = append(b.Writable, spares), layers
	goSettings := b.goSettings()
	add := func(caches []toolCache) {
		for _, tool := range caches {
			dir, _, _ := strings.Cut(cmp.Or(b.Env.Get(tool.variable), goSetting(goSettings, tool.variable)), string(os.PathListSeparator))
			if cache, needed := b.cacheOf(tool, dir); needed {
				cache.Spare = filepath.Join(spares, strings.ToLower(tool.variable))
				if tool.atPrompt && b.Script != "" {
					cache.Variable = ""
				}
				b.Caches = append(b.Caches, cache)
			}
		}
	}
	add(toolCaches[:])
	b.addPnpmStore(spares)
	if isMac {
		add(macCaches[:])
	}
}

const pnpmStoreVariable = "pnpm_config_store_dir"

// addPnpmStore names pnpm's store outright: left to itself, pnpm looks for one
// that it can link from, and makes one in the project. npm warns about the older
// of the two variables, so they are set only where pnpm is in use.
func (b *builder) addPnpmStore(spares string) {
	variables := [...]string{"npm_config_store_dir", pnpmStoreVariable}
	dir := cmp.Or(b.Env.Get(variables[0]), b.Env.Get(variables[1]))
	if home := b.Env.Get("PNPM_HOME"); dir == "" && home != "" {
		dir = filepath.Join(home, "store")
	}
	cache, needed := b.cacheOf(toolCache{usual: ".local/share/pnpm/store"}, dir)
	if !needed {
		return
	}
	isLocked := func(dir string) bool { _, found := b.listings.find(dir, "pnpm-lock.yaml"); return found }
	runsNpm := strings.Contains(b.Script, "npm ") || strings.Contains(b.Script, "npx ")
	inUse := strings.Contains(b.Script, "pnpm") || !runsNpm && (isLocked(b.Workspace.Root) || isLocked(b.Dir))
	cache.Spare = filepath.Join(spares, "pnpm")
	for _, variable := range variables {
		if inUse {
			cache.Variable, b.Env = variable, b.Env.With(variable, cache.Path)
		}
		b.Caches = append(b.Caches, cache)
	}
}

func (b *builder) cacheOf(tool toolCache, dir string) (cache sandbox.Cache, needed bool) {
	cache = sandbox.Cache{Variable: tool.variable, Downloads: tool.downloads}
	switch {
	case filepath.IsAbs(dir):
		cache.Path = fsys.RealPath(filepath.Join(dir, tool.part))
	case dir != "" || tool.usual == "":
		return cache, false
	default:
		relative := strings.TrimSuffix(tool.usual+"/"+tool.part, "/")
		found, there := b.listings.find(b.User.Home, relative)
		if cache.Path = found.target; !there {
			cache.Path = filepath.Join(b.User.Home, relative)
		}
	}
	return cache, !b.writable(cache.Path) && !fsys.Within(b.User.Home, cache.Path) && !b.Workspace.Contains(cache.Path)
}

// goSettings returns what `go env -w` has stored.
func (b *builder) goSettings() string {
	path := b.Env.Get("GOENV")
	if path == "" {
		path = filepath.Join(filepath.Dir(b.User.ConfigDir), "go", "env")
	}
	if b.writable(path) {
		return ""
	}
	content, _ := fsys.Read(path, fsys.SmallFile)
	return string(content)
}

func goSetting(settings, name string) string {
	for line := range strings.Lines(settings) {
		if key, value, _ := strings.Cut(line, "="); key == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
