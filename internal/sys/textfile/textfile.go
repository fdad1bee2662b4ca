// Package textfile reads the small text files that people edit by hand,
// whichever way their editor saved them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unicode/utf16"
)

const maxSize = 4 << 20

// Read returns a file's bytes. It never blocks on a pipe or reads a huge file.
// Its errors name the cause but not the path; a path that leads nowhere gives
// fs.ErrNotExist.
func Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, cause(err)
	case path == os.DevNull:
		return nil, nil
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	return ReadAll(file)
}

// ReadAll is like Read, for a stream.
func ReadAll(stream io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(stream, maxSize+1))
	if len(content) > maxSize {
		return nil, errors.New("it is larger than the limit of 4 MB")
	}
	return content, cause(err)
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Decode returns content as UTF-8 with no byte order mark. UTF-16 is what
// Windows PowerShell's > writes.
func Decode(content []byte) []byte {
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

// Normalize is like Decode, and also ends every line with \n alone.
func Normalize(content []byte) []byte {
	content = Decode(content)
	if bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
