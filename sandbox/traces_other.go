//go:build !linux

package sandbox

import "time"

// Sought returns nil: only Linux's namespaces backend can tell what a call tried to read.
func (*Process) Sought(time.Time) []string { return nil }
