//go:build linux && !amd64

package stall

// arm64 has none of the older calls.
func portableCall(number int) int { return number }
