//go:build unix && !linux

package sandbox

// veilKeeper has no work where paths are hidden by name.
type veilKeeper struct{}

func (*veilKeeper) keep(*keeper, *keptCall, veils) {}

func (*veilKeeper) forget(*keptCall) {}
