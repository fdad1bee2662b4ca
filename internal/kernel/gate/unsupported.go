//go:build !linux || !(amd64 || arm64)

package gate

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
