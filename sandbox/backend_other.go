//go:build unix && !linux && !darwin

package sandbox

func mechanismOf(Backend) mechanism { return nil }
