//go:build !linux && !darwin

package term

import (
	"errors"
	"os"
	"time"
)

// Keyboard cannot be opened on this system.
type Keyboard struct{}

// IsTerminal reports false, so that output stays plain and nothing prompts.
func IsTerminal(*os.File) bool { return false }

// Size returns 80 by 24.
func Size(*os.File) (columns, rows int) { return 80, 24 }

// OpenKeyboard fails.
func OpenKeyboard(*os.File) (*Keyboard, error) { return nil, errors.ErrUnsupported }

// Discard fails.
func (*Keyboard) Discard() error { return errors.ErrUnsupported }

// Close fails.
func (*Keyboard) Close() error { return errors.ErrUnsupported }

// Read fails.
func (*Keyboard) Read(time.Duration) (string, error) { return "", errors.ErrUnsupported }

// Session returns 0.
func Session() int { return 0 }
