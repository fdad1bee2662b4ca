//go:build unix && !linux

package sandbox

// caps only says that this system does not enforce them. It is nil when none is set.
type caps struct{}

func applyCaps(l *launch) (*caps, error) {
	if l.profile.MaxProcesses == 0 && l.profile.MaxMemory == 0 {
		return nil, nil
	}
	return &caps{}, nil
}

func (*caps) watch(*Process)      {}
func (*caps) check(*Process) bool { return false }
func (*caps) release(*Process)    {}

func (c *caps) gaps() []string {
	if c == nil {
		return nil
	}
	return []string{"max_processes and max_memory are not enforced: they need Linux"}
}
