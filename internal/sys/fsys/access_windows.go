package fsys

// MayWrite cannot tell on Windows, and takes it that the user may.
func MayWrite(string) bool { return true }
