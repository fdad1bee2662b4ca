package fsys

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadEdited is Read for a small file that a person names or edits, with errors
// for that person: they give the cause but not the path, and a path that leads
// nowhere gives fs.ErrNotExist. The null device counts as an empty file.
func ReadEdited(path string) ([]byte, error) {
	content, err := Read(path, SmallFile)
	switch {
	case err == nil, path == os.DevNull:
		return content, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, fs.ErrNotExist
	}
	if info, _ := os.Stat(path); info != nil && info.IsDir() {
		return nil, errors.New("it is a directory")
	}
	return nil, Cause(err)
}

// DecodeText returns content as UTF-8 with no byte order mark. UTF-16 with a mark
// is what Windows PowerShell's > writes. Content without one stays as it is.
func DecodeText(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // bad input becomes U+FFFD
	return text
}

// NormalizeText is like DecodeText, and also ends every line with \n alone.
func NormalizeText(content []byte) []byte {
	content = DecodeText(content)
	if bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// JoinTexts returns the normalized text of those small files that can be read.
func JoinTexts(paths ...string) string {
	var all []byte
	for _, path := range paths {
		if content, err := Read(path, SmallFile); err == nil {
			all = append(append(all, NormalizeText(content)...), '\n')
		}
	}
	return string(all)
}
