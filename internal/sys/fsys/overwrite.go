package fsys

import (
	"bytes"
	"errors"
	"os"
	"slices"
)

// Overwrite gives an open file new content, and closes it. It is for a file that
// a sandbox protects: replacing that would detach its mount in every running one.
func Overwrite(file *os.File, content []byte) error {
	info, err := file.Stat()
	if err == nil {
		// Blank lines cover the old tail, so a text is valid even before it is cut to length.
		padding := bytes.Repeat([]byte{'\n'}, max(0, int(info.Size())-len(content)))
		_, err = file.WriteAt(slices.Concat(content, padding), 0)
	}
	if err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}
