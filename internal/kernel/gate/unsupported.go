//go:build !linux || !(amd64 || arm64)

package gate

import "os"

// Install returns ErrUnsupported.
func Install() (listener int, err error) { return -1, ErrUnsupported }

// Listener has nothing to serve on this system.
type Listener struct {
	OwnView bool
	Other   func(Syscall) Reply
	Premade func(path string) bool
}

// Serve returns ErrUnsupported.
func (*Listener) Serve(int, Handler) error { return ErrUnsupported }

// Stop does nothing.
func (*Listener) Stop() {}

// Args returns ErrUnsupported.
func (Exec) Args() ([]string, error) { return nil, ErrUnsupported }

// Env returns ErrUnsupported.
func (Exec) Env() ([]string, error) { return nil, ErrUnsupported }

// Lend returns ErrUnsupported.
func (Syscall) Lend(int, bool) (int, error) { return -1, ErrUnsupported }

// NewScratch returns ErrUnsupported.
func NewScratch() (*os.File, error) { return nil, ErrUnsupported }

// SealScratch does nothing.
func SealScratch(*os.File) {}

// OpenInstead returns ErrUnsupported.
func (c Change) OpenInstead(*os.File) (int, error) { return c.call.Lend(-1, false) }
