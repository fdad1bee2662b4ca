package approval

import (
	"slices"

	"gsh/policy"
)

// Claim returns the findings that stored approvals cover, and who gave them.
// One-time approvals are spent, by exactly one caller, and only when nothing in
// the request is left uncovered.
func (s *Store) Claim(r Request) (granted []policy.Finding, by string, err error) {
	if len(r.Findings) == 0 || s.isEmpty() {
		return nil, "", nil
	}
	err = s.change(suffix(r.Workspace), func(entries []*Entry) error {
		granted, by, err = s.claim(entries, r)
		return err
	})
	return granted, by, err
}

func (s *Store) claim(entries []*Entry, r Request) (granted []policy.Finding, by string, err error) {
	var open []policy.Finding
	for _, f := range r.Findings {
		if entry, _ := covering(entries, Session, r, f); entry != nil {
			granted, by = append(granted, f), entry.By
		} else {
			open = append(open, f)
		}
	}
	owners, parts := make([]*Entry, len(open)), make([]*Part, len(open))
	for i, f := range open {
		if owners[i], parts[i] = covering(entries, Once, r, f); parts[i] == nil {
			return granted, by, nil
		}
	}
	for _, part := range parts {
		part.Used = true
	}
	for _, entry := range slices.Compact(owners) {
		if err := s.save(entry); err != nil {
			return nil, "", err
		}
		by = entry.By
	}
	s.noteSpent(r, open)
	return r.Findings, by, nil
}

// Always is not looked for: it lives in the configuration, where the user can take it back.
func covering(entries []*Entry, scope Scope, r Request, f policy.Finding) (*Entry, *Part) {
	for _, entry := range entries {
		if entry.Scope != scope || scope == Session && entry.Session != r.Session {
			continue
		}
		for i, part := range entry.Parts {
			if part.covers(r, f) {
				return entry, &entry.Parts[i]
			}
		}
	}
	return nil, nil
}

func (s *Store) noteSpent(r Request, findings []policy.Finding) {
	r.Findings = append(s.spentBy(r), findings...)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.spent = r
}

func (s *Store) spentBy(r Request) []policy.Finding {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.spent.Command != r.Command || s.spent.Dir != r.Dir {
		return nil
	}
	return slices.Clone(s.spent.Findings)
}
