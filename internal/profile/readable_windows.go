package profile

func canRead(string) bool { return false }
