package fsys

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"unicode/utf16"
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

// DecodeText returns content as UTF-8 with no byte order mark. UTF-16 is what
// Windows PowerShell's > writes.
func DecodeText(content []byte) []byte {
	var order binary.ByteOrder
	switch {
	case len(content) < 2 || len(content)%2 != 0:
	case content[0] == 0xff && content[1] == 0xfe, content[0] != 0 && content[1] == 0:
		order = binary.LittleEndian
	case content[0] == 0xfe && content[1] == 0xff, content[0] == 0 && content[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(content)/2)
		for i := range units {
			units[i] = order.Uint16(content[2*i:])
		}
		content = []byte(string(utf16.Decode(units)))
	}
	return bytes.TrimPrefix(content, []byte("\ufeff"))
}

// NormalizeText is like DecodeText, and also ends every line with \n alone.
func NormalizeText(content []byte) []byte {
	content = DecodeText(content)
	if bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
