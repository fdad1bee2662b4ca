//go:build !amd64 && !arm64

package spawn

import "golang.org/x/sys/unix"

//go:nosplit
func clone(uintptr) (pid, errno uintptr) { return 0, uintptr(unix.ENOSYS) }
