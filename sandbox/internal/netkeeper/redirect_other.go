//go:build unix && !linux

package netkeeper

// These systems have no gate, so no socket comes to be redirected.

func networkOf(int) uint64 { return 0 }

func isUnusedTCP(int) bool { return false }
