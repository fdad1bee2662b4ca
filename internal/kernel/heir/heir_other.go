//go:build !linux

package heir

// Play only runs role: this system has no Yama.
func Play(role func() int) int { return role() }
