package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// Every call reads its session's rules, so they are copied out of the entries
// into one file: a header, then each approval's expiry and its [[rule]] tables.
const (
	rulesHeader = "# gsh session rules 1\n"
	rulesMarker = "\n# until "
)

func (s *Store) rulesFile(workspace, session string) string {
	return filepath.Join(s.dir, digest(workspace, session)+".toml")
}

// SessionRules returns what has been approved for a session, as rules. A file
// that cannot be read grants nothing; the next Claim or Ask reports why.
func (s *Store) SessionRules(workspace, session string) []policy.Rule {
	content, _ := os.ReadFile(s.rulesFile(workspace, session))
	approvals, ok := strings.CutPrefix(string(content), rulesHeader)
	if !ok {
		return nil
	}
	var live []byte
	for approval := range strings.SplitSeq(approvals, rulesMarker) {
		until, tables, _ := strings.Cut(approval, "\n")
		if seconds, _ := strconv.ParseInt(until, 10, 64); s.now().Unix() < seconds {
			live = append(live, tables...)
		}
	}
	rules, err := config.ParseRules(s.user, workspace, "approved for this session", live)
	if err != nil {
		return nil
	}
	return rules
}

// writeRules brings the file of one entry's session up to date with entries.
func (s *Store) writeRules(of *Entry, entries []*Entry) error {
	text := ""
	for _, e := range entries {
		if e.Scope == Session && e.Session == of.Session && e.Workspace == of.Workspace {
			text += fmt.Sprintf("%s%d\n%s", rulesMarker, e.Expires.Unix(), s.formatRules(e))
		}
	}
	s.removeOldRules()
	path := s.rulesFile(of.Workspace, of.Session)
	if text != "" {
		return fsys.Replace(path, []byte(rulesHeader+text))
	}
	return fsys.Remove(path)
}

func (s *Store) formatRules(e *Entry) string {
	var tables []string
	for _, rule := range e.rules() {
		tables = append(tables, config.FormatRule(rule, s.user.Home))
	}
	return strings.Join(tables, "\n")
}

func (s *Store) removeOldRules() {
	files, _ := os.ReadDir(s.dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), ".toml") && s.now().Sub(info.ModTime()) > sessionLife {
			os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}

// CommandGrants is what commands have been granted on behalf of their descendants.
type CommandGrants map[string]policy.Grant

// For returns one command's grant.
func (g CommandGrants) For(command policy.Finding) policy.Grant {
	if len(g) == 0 {
		return policy.Grant{}
	}
	return g[digest(command.Key, command.Dir)]
}

// CommandGrants returns those of a session. Entries that cannot be read grant nothing.
func (s *Store) CommandGrants(workspace, session string) CommandGrants {
	if _, err := os.Stat(s.rulesFile(workspace, session)); err != nil {
		return nil
	}
	grants := CommandGrants{}
	_ = s.change(suffix(workspace), func(entries []*Entry) error {
		for _, entry := range entries {
			for _, part := range entry.Parts {
				if part.For != "" && entry.Scope == Session && entry.Session == session {
					grants[part.For] = grants[part.For].With(part.Needs)
				}
			}
		}
		return nil
	})
	return grants
}
