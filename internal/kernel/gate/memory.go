//go:build linux && (amd64 || arm64)

package gate

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

const (
	// block divides every page size, so a read within one never half fails.
	block = 512
	// The kernel's limits on one argument, and on all of them together.
	maxArgument, maxArguments = 32 * 65536, 6 << 20
)

// memory reads another process's memory, a block at a time.
type memory struct {
	process Process
	start   uint64
	loaded  []byte
	buffer  [block]byte
}

func (m *memory) reset(process Process) { m.process, m.loaded = process, nil }

// from returns the bytes between address and the end of its block.
func (m *memory) from(address uint64) ([]byte, error) {
	address &= 1<<56 - 1 // arm64 keeps tags in the top byte
	if address < m.start || address-m.start >= uint64(len(m.loaded)) {
		m.start, m.loaded = address, m.buffer[:block-address%block]
		if err := m.load(); err != nil {
			m.loaded = nil
			return nil, err
		}
	}
	return m.loaded[address-m.start:], nil
}

func (m *memory) load() error {
	local := [1]unix.Iovec{{Base: &m.loaded[0], Len: uint64(len(m.loaded))}}
	remote := [1]unix.RemoteIovec{{Base: uintptr(m.start), Len: len(m.loaded)}}
	_, err := unix.ProcessVMReadv(int(m.process), local[:], remote[:], 0)
	if !errors.Is(err, unix.EPERM) && !errors.Is(err, unix.ENOSYS) {
		return err
	}
	// Some containers filter the system call and leave the file.
	fd, err := unix.Open(m.process.file("mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if n, _ := unix.Pread(fd, m.loaded, int64(m.start)); n != len(m.loaded) {
		return unix.EFAULT
	}
	return nil
}

// text reads a C string of at most limit bytes.
func (m *memory) text(address uint64, limit int) (string, error) {
	var long []byte
	for len(long) <= limit {
		chunk, err := m.from(address + uint64(len(long)))
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(chunk, 0); end >= 0 {
			return string(long) + string(chunk[:end]), nil
		}
		long = append(long, chunk...)
	}
	return "", unix.E2BIG
}

func (m *memory) read(address uint64, buffer []byte) error {
	for filled := 0; filled < len(buffer); {
		chunk, err := m.from(address + uint64(filled))
		if err != nil {
			return err
		}
		filled += copy(buffer[filled:], chunk)
	}
	return nil
}

func (m *memory) word(address uint64) (uint64, error) {
	var word [8]byte
	err := m.read(address, word[:])
	return binary.NativeEndian.Uint64(word[:]), err
}

// list reads a NULL-terminated array of C strings.
func (m *memory) list(address uint64) ([]string, error) {
	var pointers []uint64
	for ; address != 0; address += 8 {
		pointer, err := m.word(address)
		if err != nil {
			return nil, err
		}
		if pointer == 0 {
			break
		}
		if pointers = append(pointers, pointer); len(pointers) > maxArguments/8 {
			return nil, unix.E2BIG
		}
	}
	texts, total := make([]string, len(pointers)), 0
	for i, pointer := range pointers {
		var err error
		if texts[i], err = m.text(pointer, maxArgument); err != nil {
			return nil, err
		}
		if total += len(texts[i]); total > maxArguments {
			return nil, unix.E2BIG
		}
	}
	return texts, nil
}

// Read fills buffer from the process's memory.
func (p Process) Read(address uint64, buffer []byte) error {
	return (&memory{process: p}).read(address, buffer)
}

// Args reads the program's arguments, starting with its name.
func (e Exec) Args() ([]string, error) { return (&memory{process: e.Process}).list(e.argv) }

// Env reads the program's environment.
func (e Exec) Env() ([]string, error) { return (&memory{process: e.Process}).list(e.envp) }
