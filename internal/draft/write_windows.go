package draft

import "errors"

// Apply can make no change: only the gate makes drafts.
func Apply(changes ...Change) error {
	if len(changes) == 0 {
		return nil
	}
	return errors.ErrUnsupported
}
