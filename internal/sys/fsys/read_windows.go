package fsys

import "os"

func openToRead(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, ErrNotRegular
	}
	file, err := os.Open(path)
	return file, Cause(err)
}

// List returns the names in a folder, and whether it has them all.
func List(dir string, _ int) (names []string, complete bool) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err == nil || os.IsNotExist(err)
}
