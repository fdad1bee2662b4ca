package sandbox

import "errors"

type landlockBackend struct{}

func (landlockBackend) probe(*keeper) error    { return errors.ErrUnsupported }
func (landlockBackend) confine(*launch) error  { return errors.ErrUnsupported }
func (landlockBackend) gaps(*Profile) []string { return nil }
