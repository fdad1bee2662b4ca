package selftest

import (
	"gsh/internal/profile"
	"gsh/sandbox"
)

// Run fails, as every launch does on Windows.
func Run(profile.Input) (Result, error) {
	_, err := sandbox.Start(sandbox.Profile{}, sandbox.Command{})
	return Result{}, err
}
