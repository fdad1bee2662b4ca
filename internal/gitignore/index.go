package gitignore

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// trackedFolders returns every folder, relative to the work tree, with a
// tracked file below it. It reads as much of a damaged index as it can.
// The layout is in gitformat-index(5).
func trackedFolders(index io.Reader, hashSize int) map[string]bool {
	folders := map[string]bool{}
	in := bufio.NewReaderSize(index, 64<<10)
	var header [12]byte
	if _, err := io.ReadFull(in, header[:]); err != nil || string(header[:4]) != "DIRC" {
		return folders
	}
	version := binary.BigEndian.Uint32(header[4:])
	fixed := make([]byte, 40+hashSize+2)
	var name []byte
	for range binary.BigEndian.Uint32(header[8:]) {
		if _, err := io.ReadFull(in, fixed); err != nil {
			break
		}
		length := len(fixed)
		if extended := fixed[length-2]&0x40 != 0; extended {
			_, _ = in.Discard(2)
			length += 2
		}
		keep := 0
		if version == 4 { // a name says how much of the one before it to drop
			keep = max(0, len(name)-readOffset(in))
		}
		rest, err := in.ReadSlice(0)
		if err != nil {
			break
		}
		name = append(name[:keep], rest[:len(rest)-1]...)
		if version < 4 {
			_, _ = in.Discard(-(length + len(rest)) & 7)
		}
		for end := bytes.LastIndexByte(name, '/'); end > 0 && !folders[string(name[:end])]; end = bytes.LastIndexByte(name[:end], '/') {
			folders[string(name[:end])] = true
		}
	}
	return folders
}

func readOffset(in *bufio.Reader) int {
	value := -1
	for range 4 {
		b, _ := in.ReadByte()
		if value = (value+1)<<7 | int(b&0x7f); b&0x80 == 0 {
			break
		}
	}
	return value
}
