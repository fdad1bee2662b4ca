package rawfile

import (
	"io"
	"os"
)

// Read returns a file's content, up to 4 MB.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxSize))
}

// List returns the names in a folder, and whether it has them all.
func List(dir string, _ int) (names []string, complete bool) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err == nil || os.IsNotExist(err)
}
