//go:build amd64 || arm64

package spawn

// clone is the system call, with the child on the caller's stack. It is in
// assembly because that child overwrites the return address.
func clone(flags uintptr) (pid, errno uintptr)
