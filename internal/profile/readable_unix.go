//go:build unix

package profile

import "golang.org/x/sys/unix"

// canRead spares an ordinary user the mounts over what is closed to them anyway.
func canRead(path string) bool { return unix.Access(path, unix.R_OK) == nil }
