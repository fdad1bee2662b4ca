package wardens

// No warden runs on Windows.
func isLocked(string) bool { return false }
