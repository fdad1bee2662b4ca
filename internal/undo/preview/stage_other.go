//go:build unix && !linux

package preview

import "errors"

func canHoldLayer(string) error { return errors.ErrUnsupported }
