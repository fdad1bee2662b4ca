package approval

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// ticket carries a yes from an agent's own dialog to the call that follows it.
// The hook adds a secret to the command that the dialog is about, and the agent
// runs that command only after a yes.
type ticket struct {
	Version int `json:"version"`
	// Secret and Line are digests, the second of the session and the command.
	Secret string `json:"secret"`
	Line   string `json:"line"`
	// Scopes are those that the dialog offered.
	Scopes []Scope `json:"scopes"`
	// Endings void the ticket. An agent may record the secret after a no, where its model can read it.
	Endings []Ending `json:"endings,omitempty"`
}

// Ending is text that appears in a file, after an offset, once a dialog's tool is over.
type Ending struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Text   string `json:"text"`
}

const (
	ticketVersion = 1
	ticketSuffix  = ".ticket"
)

func (s *Store) ticketFile(id string) string { return filepath.Join(s.dir, id+ticketSuffix) }

// Issue replaces a request's ticket, and returns the token for each of the scopes.
func (s *Store) Issue(id string, r Request, scopes []Scope, endings []Ending) (tokens []string, err error) {
	secret := rand.Text()[:16]
	content, err := json.Marshal(ticket{ticketVersion, digest(secret), digest(r.Session, r.Command), scopes, endings})
	if err != nil {
		return nil, err
	}
	for _, scope := range scopes {
		tokens = append(tokens, id+"-"+string(scope)+"-"+secret)
	}
	return tokens, fsys.Replace(s.ticketFile(id), content)
}

// WasOffered reports whether a dialog has shown a request, and no yes came of it.
func (s *Store) WasOffered(id string) bool { return fsys.Exists(s.ticketFile(id)) }

// errNoTicket is Redeem's error for a token that is forged, spent or void.
var errNoTicket = errors.New("the answer that came with this command is no longer valid")

// Redeem approves the request that a token was issued for. A token works once.
func (s *Store) Redeem(token string, r Request, by string) (*Entry, error) {
	id, rest, _ := strings.Cut(token, "-")
	scope, secret, _ := strings.Cut(rest, "-")
	return s.withEntry(id, func(e *Entry, all []*Entry, settings *config.Config) error {
		var issued ticket
		content, err := os.ReadFile(s.ticketFile(e.ID))
		if err != nil || json.Unmarshal(content, &issued) != nil || issued.Version != ticketVersion || issued.Secret != digest(secret) {
			return errNoTicket
		}
		if err := os.Remove(s.ticketFile(e.ID)); err != nil {
			return err
		}
		if issued.Line != digest(r.Session, r.Command) || !slices.Contains(issued.Scopes, Scope(scope)) || slices.ContainsFunc(issued.Endings, Ending.hasCome) {
			return errNoTicket
		}
		if e.State == Approved {
			return nil // in another terminal, meanwhile
		}
		return s.approve(e, all, settings, Scope(scope), by)
	})
}

func (e Ending) hasCome() bool {
	const most = 64 << 20
	file, err := os.Open(e.File)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	defer file.Close()
	added, err := fsys.ReadAll(io.NewSectionReader(file, e.Offset, most+1), most)
	return err != nil || strings.Contains(string(added), e.Text)
}

// Covered is like Claim, and spends nothing.
func (s *Store) Covered(r Request) (covered []policy.Finding) {
	entries, _ := s.list(suffix(r.Workspace)) // the call itself will report a failure
	for _, f := range r.Findings {
		once := slices.ContainsFunc(s.unspent(entries), func(u use) bool { return u.part.covers(r, f) })
		if once || slices.ContainsFunc(entries, func(e *Entry) bool { return e.coversForLong(r, f) }) {
			covered = append(covered, f)
		}
	}
	return covered
}

// Propose files a request that a call is about to make. It returns nil when that call has a no to hear.
func (s *Store) Propose(r Request) (entry *Entry, err error) {
	err = s.change(suffix(r.Workspace), func(entries []*Entry) error {
		if no := lastRejection(entries, r, false); no == nil || no.Told {
			entry, err = s.file(entries, r, false, nil)
		}
		return err
	})
	return entry, err
}

// WaitingFor returns the requests of one session that have no answer, oldest first.
func (s *Store) WaitingFor(r Request) ([]*Entry, error) {
	entries, err := s.list(suffix(r.Workspace))
	return slices.DeleteFunc(entries, func(e *Entry) bool { return e.State != Waiting || e.Session != r.Session }), err
}
