// Package rebuildable names the folders that tools fill, and can fill again.
// That git ignores a folder does not make it one: data, models and uploads are
// ignored too.
package rebuildable

import (
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
)

// Certainty is how much a folder's name says.
type Certainty int

// The degrees.
const (
	Unknown Certainty = iota
	// Likely is for an ordinary word, which a folder of data could bear too.
	Likely
	// Certain is for a name that only a tool uses.
	Certain
)

// ByName judges a folder by its own name.
func ByName(name string) Certainty {
	switch name {
	case "node_modules", "bower_components", "jspm_packages", "__pycache__", "__pypackages__", "site-packages", "venv", ".venv", "_build", ".build",
		".cache", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".docusaurus", ".turbo", ".vite", ".parcel-cache", ".angular", ".pnpm-store",
		".gradle", ".terraform", ".tox", ".nox", ".eggs", ".nyc_output", ".dart_tool", ".pytest_cache", ".mypy_cache", ".ruff_cache",
		".ipynb_checkpoints", ".stack-work", ".zig-cache", "zig-out", "dist-newstyle", "DerivedData", "Pods", "CMakeFiles", "htmlcov",
		"test-results", "playwright-report":
		return Certain
	case "build", "dist", "target", "obj", "coverage":
		return Likely
	}
	if strings.HasSuffix(name, ".egg-info") || strings.HasPrefix(name, "cmake-build-") {
		return Certain
	}
	return Unknown
}

// markers are the files by which a cache, and a Python environment, declare themselves.
var markers = [...]string{"CACHEDIR.TAG", "pyvenv.cfg"}

// IsMarker reports whether a file of this name declares its folder rebuildable.
func IsMarker(name string) bool { return name == markers[0] || name == markers[1] }

// IsMarked reports whether a folder holds a marker.
func IsMarked(folder string) bool {
	return fsys.Exists(filepath.Join(folder, markers[0])) || fsys.Exists(filepath.Join(folder, markers[1]))
}
