package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// Every call reads the rules of its session and of its project, so each set is
// copied out of the entries into one file: a header, then each approval's expiry
// and its [[rule]] tables. An expiry of 0 is none.
const (
	rulesHeader = "# gsh session rules 1\n"
	rulesMarker = "\n# until "
)

func (s *Store) sessionFile(workspace, session string) string {
	return filepath.Join(s.dir, digest(workspace, session)+".toml")
}

func (s *Store) projectFile(project string) string {
	return filepath.Join(s.dir, digest(project)+".project")
}

// rulesFile returns the file that an entry's rules are copied to, or "".
func (s *Store) rulesFile(e *Entry) string {
	switch e.Scope {
	case Session:
		return s.sessionFile(e.Workspace, e.Session)
	case Project:
		return s.projectFile(e.Project)
	}
	return ""
}

// SessionRules returns what has been approved for a session, as rules. A file
// that cannot be read grants nothing; the next Claim or Ask reports why.
func (s *Store) SessionRules(workspace, session string) []policy.Rule {
	return s.readRules(s.sessionFile(workspace, session), workspace, "approved for this session")
}

// ProjectRules is like SessionRules, for the project that a workspace belongs to.
func (s *Store) ProjectRules(workspace, project string) []policy.Rule {
	return s.readRules(s.projectFile(project), workspace, "approved for this project")
}

func (s *Store) readRules(file, workspace, origin string) []policy.Rule {
	content, _ := os.ReadFile(file)
	approvals, ok := strings.CutPrefix(string(content), rulesHeader)
	if !ok {
		return nil
	}
	var live []byte
	for approval := range strings.SplitSeq(approvals, rulesMarker) {
		until, tables, _ := strings.Cut(approval, "\n")
		if seconds, _ := strconv.ParseInt(until, 10, 64); until == "0" || s.now().Unix() < seconds {
			live = append(live, tables...)
		}
	}
	rules, err := config.ParseRules(s.user, workspace, origin, live)
	if err != nil {
		return nil
	}
	return rules
}

// writeRules brings the file that holds one entry's rules up to date with entries.
func (s *Store) writeRules(of *Entry, entries []*Entry) error {
	s.removeOldCopies()
	path, text := s.rulesFile(of), ""
	if path == "" {
		return nil
	}
	for _, e := range entries {
		if s.rulesFile(e) == path {
			text += fmt.Sprintf("%s%d\n%s", rulesMarker, max(e.Expires.Unix(), 0), s.formatRules(e))
		}
	}
	if text != "" {
		return fsys.Replace(path, []byte(rulesHeader+text))
	}
	return fsys.Remove(path)
}

func (s *Store) formatRules(e *Entry) string {
	var tables []string
	for _, rule := range e.Rules() {
		tables = append(tables, config.FormatRule(rule, s.user.Home))
	}
	return strings.Join(tables, "\n")
}

// removeOldCopies removes the files of sessions, lines and dialogs whose approvals have all expired.
func (s *Store) removeOldCopies() {
	files, _ := os.ReadDir(s.dir)
	for _, file := range files {
		expires := slices.Contains([]string{".toml", lineSuffix, ticketSuffix}, filepath.Ext(file.Name()))
		if info, err := file.Info(); err == nil && expires && s.now().Sub(info.ModTime()) > sessionLife {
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

// CommandGrants returns those that last, for the call that makes a request.
// Entries that cannot be read grant nothing.
func (s *Store) CommandGrants(r Request) CommandGrants {
	if !fsys.Exists(s.sessionFile(r.Workspace, r.Session)) && !fsys.Exists(s.projectFile(r.Project)) {
		return nil
	}
	grants := CommandGrants{}
	entries, _ := s.list(suffix(r.Workspace))
	for _, entry := range entries {
		for _, part := range entry.Parts {
			if part.For != "" && !part.Repeat && entry.lastsFor(r) {
				grants[part.For] = grants[part.For].With(part.Needs)
			}
		}
	}
	return grants
}
