package gitstate

import (
	"bytes"
	"path/filepath"
)

// HasContentOf reports whether the index holds a file's present content. Unlike
// Edited, it trusts no size or time that the index claims.
func (x *Index) HasContentOf(name string) bool {
	at, found := x.search(name)
	if !found {
		return false
	}
	content, err := readFile(filepath.Join(x.root, name), maxHashedSize)
	object := x.entries[at].object
	return err == nil && (isBlob(content, object) || isBlob(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), object))
}
