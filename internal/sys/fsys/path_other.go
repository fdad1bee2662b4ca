//go:build !linux

package fsys

func isPlainlyReal(string) bool { return false }
