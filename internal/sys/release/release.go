// Package release knows which build of gsh this is.
package release

import "runtime/debug"

// version is set by the Makefile.
var version string

// Version returns the release, or the commit that gsh was built from.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
