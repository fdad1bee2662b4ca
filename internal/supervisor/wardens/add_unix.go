//go:build unix

package wardens

import (
	"os"
	"path/filepath"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire/codec"
)

// Add stores a record. It is locked until every copy of the returned file is closed.
func (f Folder) Add(record Record) (*os.File, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(string(f), record.Call), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	const longestCommand = 200
	record.version, record.Command = version, safetext.Shorten(record.Command, longestCommand)
	if err = fsys.LockOpen(int(file.Fd()), true); err == nil {
		_, err = file.Write(codec.Append(nil, &record))
	}
	if err != nil {
		f.Remove(record.Call)
		file.Close()
		return nil, err
	}
	return file, nil
}
