package approval

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gsh/audit"
	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
	"gsh/policy"
)

func newStore(t *testing.T) *Store {
	t.Setenv("GSH_CONFIG", "")
	home := fsys.RealPath(t.TempDir())
	return Open(workspace.User{Home: home, ConfigDir: home + "/config", StateDir: home + "/state"})
}

func finding(text string) policy.Finding {
	return policy.Finding{
		Verdict: policy.Ask, Text: text, Key: text, Rule: "test", Reason: "it is a test",
		Always: policy.Rule{Command: []string{text}, Action: policy.Allow},
	}
}

func request(texts ...string) Request {
	r := Request{Workspace: "/project", Session: "one", Dir: "/project", Command: strings.Join(texts, "; ")}
	for _, text := range texts {
		r.Findings = append(r.Findings, finding(text))
	}
	return r
}

func get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ask makes the request as a new call would, with a store of its own.
func ask(t *testing.T, s *Store, r Request) Answer {
	call := Open(s.user)
	call.now, call.patience = s.now, s.patience
	return get(call.Ask(t.Context(), r))
}

func expect(t *testing.T, ok bool, what string) {
	t.Helper()
	if !ok {
		t.Error("expected: " + what)
	}
}

func logged(s *Store) (records []audit.Record) {
	for entry, err := range audit.NewReader(s.user.StateOf(workspace.Workspace{Root: "/project"})).Entries() {
		records = append(records, get(entry, err).Record)
	}
	return records
}

func TestOnceIsBoundAndSpent(t *testing.T) {
	s, r := newStore(t), request("deploy")
	first := ask(t, s, r)
	expect(t, first.Waiting && ask(t, s, r).ID == first.ID, "a repeat gets the same id")
	get(s.Approve(" "+strings.ToUpper(first.ID), "", "me"))

	elsewhere, other, greedy, longer := r, r, request("deploy"), request("deploy", "more")
	elsewhere.Dir, other.Workspace, greedy.Findings[0].Needs.NoSandbox = "/project/sub", "/other", true
	for _, different := range []Request{elsewhere, other, greedy, longer} {
		expect(t, !ask(t, s, different).Approved, "no approval for a different request")
	}
	r.Session, r.Command = "two", "timeout 5 deploy > log"
	answer := ask(t, s, r)
	expect(t, answer.Approved && answer.By == "me", "it survives a wrapper and a new session")
	expect(t, !ask(t, s, r).Approved, "it works only once")
	expect(t, len(get(s.Grants())) == 0, "a spent approval is not listed")

	_, err := s.Reject(first.ID, "", "you")
	expect(t, err != nil && strings.Contains(err.Error(), "already approved (once) by me"), "the first answer wins")
	record := logged(s)[0]
	expect(t, record.By == "me" && record.Scope == "once" && record.Request == first.ID && record.Part == "deploy", "the log says who approved what")
}

func TestRacesHaveOneWinner(t *testing.T) {
	s, r := newStore(t), request("deploy")
	race := func(wins func(i int) bool) (winners int32) {
		var group sync.WaitGroup
		for i := range 32 {
			group.Go(func() {
				if wins(i) {
					atomic.AddInt32(&winners, 1)
				}
			})
		}
		group.Wait()
		return winners
	}
	race(func(int) bool { return ask(t, s, r).Approved })
	waiting := get(s.Waiting())
	expect(t, len(waiting) == 1, "one request")
	expect(t, race(func(int) bool { _, err := Open(s.user).Approve(waiting[0].ID, Once, "me"); return err == nil }) == 1, "one answer")
	expect(t, race(func(int) bool { return ask(t, s, r).Approved }) == 1, "one use")
}

func TestLineWithALaterQuestionCanRun(t *testing.T) {
	s, early := newStore(t), request("first")
	late := early
	late.Findings = []policy.Finding{finding("second")}
	get(s.Approve(ask(t, s, early).ID, Once, "me"))

	call := Open(s.user)
	expect(t, get(call.Ask(t.Context(), early)).Approved, "the first part passes")
	get(s.Approve(get(call.Ask(t.Context(), late)).ID, Once, "me"))
	expect(t, ask(t, s, early).Approved && ask(t, s, late).Approved, "the repeat passes both")
}

func TestSessionGrantLastsUntilItExpiresOrIsRevoked(t *testing.T) {
	s, r := newStore(t), request("deploy")
	id := get(s.Approve(ask(t, s, r).ID, Session, "me")).ID
	for range 2 {
		expect(t, ask(t, s, r).Approved, "it lasts")
	}
	rules := s.SessionRules("/project", "one")
	expect(t, len(rules) == 1 && rules[0].Action == policy.Allow && rules[0].Command[0] == "deploy", "it is a rule")
	expect(t, len(s.SessionRules("/project", "two"))+len(s.SessionRules("/other", "one")) == 0, "only there")
	stranger := r
	stranger.Session = "two"
	expect(t, !ask(t, s, stranger).Approved, "another session must ask")

	get(s.Revoke(id, "me"))
	again := ask(t, s, r)
	expect(t, again.Waiting && len(s.SessionRules("/project", "one")) == 0, "revoked")

	get(s.Approve(again.ID, Session, "me"))
	s.now = func() time.Time { return time.Now().Add(sessionLife) }
	expect(t, len(s.SessionRules("/project", "one")) == 0 && !ask(t, s, r).Approved, "expired")
}

func TestAlwaysEditsTheUsersFileAndNothingElse(t *testing.T) {
	s, r := newStore(t), request("deploy", "push")
	const original = "# mine\r\nmode = \"ask\" # keep\r\n"
	target, link := s.user.Home+"/dotfiles.toml", config.UserFile(s.user, nil)
	get(0, errors.Join(os.WriteFile(target, []byte(original), 0o640), os.Mkdir(s.user.ConfigDir, 0o700), os.Symlink(target, link)))
	r.Findings[0].Always.Grant.Write = []string{s.user.Home + "/out $\"\n[x]"}

	id := get(s.Approve(ask(t, s, r).ID, Always, "me")).ID
	expect(t, strings.HasPrefix(string(get(os.ReadFile(target))), original+"\r\n# Approved on "), "the comments are kept")
	rules := get(config.Load(s.user, workspace.Workspace{Root: "/project"}, nil)).Policy.Rules
	expect(t, len(rules) == 2 && slices.Equal(rules[0].Grant.Write, r.Findings[0].Always.Grant.Write), "the rules read back")
	expect(t, len(get(s.Grants())) == 1, "it is listed")

	get(s.Revoke(id, "me"))
	expect(t, string(get(os.ReadFile(link))) == original && get(os.Stat(target)).Mode() == 0o640, "revoking restores the file")

	id = get(s.Approve(ask(t, s, r).ID, Always, "me")).ID
	get(0, os.WriteFile(target, append(get(os.ReadFile(target)), "unless = '-f'\r\n"...), 0))
	_, err := s.Revoke(id, "me")
	expect(t, errors.Is(err, config.ErrEdited), "an edited rule is left alone")
}

func TestAlwaysNeverGrantsMoreThanItShowed(t *testing.T) {
	for _, path := range []string{"/srv/*", "/srv/ "} {
		s, r := newStore(t), request("deploy")
		r.Findings[0].Always.Grant.Write = []string{path}
		_, err := s.Approve(ask(t, s, r).ID, Always, "me")
		expect(t, err != nil && strings.Contains(err.Error(), "use --session"), "no rule for "+path)
	}
}

func TestRejectionReachesTheRepeat(t *testing.T) {
	s, r := newStore(t), request("deploy")
	id := get(s.Reject(ask(t, s, r).ID, "use staging", "me")).ID
	expect(t, ask(t, s, r) == Answer{ID: id, Say: "use staging", By: "me"}, "the repeat is told no")
	later := ask(t, s, r)
	expect(t, later.Waiting && later.ID != id && later.Say == "use staging", "then it can be asked again")
}

func TestRequestForAccessCostsOneYes(t *testing.T) {
	s, r := newStore(t), request("connect")
	host := policy.Grant{Network: []string{"example.com:443"}}
	r.Findings = []policy.Finding{{Verdict: policy.Allow, Key: "host", Needs: host, Always: policy.Rule{Action: policy.Allow, Grant: host}}}
	id := get(s.File(r))
	r.Command, r.Dir = "another", "/project/sub"
	expect(t, get(s.File(r)) == id, "the same request gets the same id")

	get(s.Reject(id, "stay offline", "me"))
	_, err := s.File(r)
	no, rejected := errors.AsType[*Rejection](err)
	expect(t, rejected && no.Say == "stay offline", "a no stands")

	get(s.Revoke(id, "me"))
	expect(t, get(s.Approve(get(s.File(r)), "", "me")).Scope == Session, "a plain yes lasts")
	rules := s.SessionRules("/project", "one")
	expect(t, len(rules) == 1 && len(rules[0].Command) == 0 && slices.Equal(rules[0].Grant.Network, host.Network), "every command gets the host")
}

func TestCallsWaitOnlyWhileSomeoneWatches(t *testing.T) {
	s, r := newStore(t), request("deploy")
	stop := get(s.Watch())
	answers := make(chan Answer)
	pending := func() string {
		go func() { answers <- ask(t, s, r) }()
		for len(get(s.Waiting())) == 0 {
			time.Sleep(time.Millisecond)
		}
		return get(s.Waiting())[0].ID
	}
	for _, choice := range []Choice{{Scope: Once}, {Say: "not now"}, {Scope: Always}} {
		get(s.Decide(pending(), choice, "me"))
		answer := <-answers
		expect(t, answer.Approved == (choice.Scope != "") && answer.Say == choice.Say && !answer.Waiting, "the waiting call gets the answer")
	}
	s.patience = 50 * time.Millisecond
	expect(t, ask(t, s, request("silence")).Waiting, "silence is a no")

	s.patience = time.Hour
	go func() { answers <- ask(t, s, request("abandoned")) }()
	stop()
	get(0, os.WriteFile(filepath.Join(s.dir, "killed.watcher"), nil, 0o600))
	expect(t, (<-answers).Waiting && !s.Watched(), "nobody waits for a watcher that is gone")
}

func TestStoredFormats(t *testing.T) {
	s, r := newStore(t), request("deploy")
	path := s.path(ask(t, s, r).ID, r.Workspace)
	get(0, os.WriteFile(path, []byte(`{"version":3,"parts":7}`), 0o600))
	_, _, err := s.Claim(r)
	expect(t, err != nil && strings.Contains(err.Error(), "a newer gsh"), "a newer entry is an error")
	get(0, os.WriteFile(path, []byte(`{"vers`), 0o600))
	expect(t, ask(t, s, r).Waiting, "a damaged entry is asked again")
}

func TestCardHidesNothing(t *testing.T) {
	s, r := newStore(t), request("echo \x1b[2J\u202e\r"+strings.Repeat("界 x", 40_000)+"\n  once  harmless THE-END")
	r.Findings[0].Always, r.Findings[0].Editable, r.Findings[0].Needs.NoSandbox = policy.Rule{}, true, true
	ask(t, s, r)
	rows := get(s.Waiting())[0].Card().Rows(false, 80)
	text := strings.Join(rows, "\n")
	expect(t, !strings.ContainsAny(text, "\x1b\u202e\r") && strings.Contains(text, `echo \x1b[2J\u202e\r`), "controls are escaped")
	expect(t, strings.Contains(strings.Join(rows[len(rows)-20:], "\n"), "THE-END"), "the end is on the last screen")
	expect(t, strings.Contains(text, "OUTSIDE") && strings.Contains(text, "the agent can edit"), "the stakes are shown")
	expect(t, !slices.ContainsFunc(rows, func(row string) bool { return len([]rune(row))+strings.Count(row, "界") >= 80 }), "no row wraps")
}

func TestVersion1YesCoversItsCommandsFolder(t *testing.T) {
	s, r := newStore(t), request("cp a ~/notes/b")
	notes := s.user.Home + "/notes"
	r.Findings[0].Needs.Write = []string{notes + "/b", notes}
	entry := get(s.Approve(ask(t, s, r).ID, Once, "me"))
	entry.Version = 1
	get(0, s.save(entry))
	r.Findings[0].Key, r.Findings[0].Needs = "dir\x1f"+r.Findings[0].Key, policy.Grant{Dirs: []string{notes}}
	expect(t, ask(t, s, r).Approved && !ask(t, s, r).Approved, "it works, once")
}

func TestAskingAgainKeepsARequestFresh(t *testing.T) {
	s, r := newStore(t), request("deploy")
	long := time.Now().Add(-time.Hour)
	get(0, os.Chtimes(s.path(ask(t, s, r).ID, r.Workspace), long, long))
	expect(t, time.Since(get(s.Waiting())[0].Asked) > time.Minute, "it has gone stale")
	ask(t, s, r)
	expect(t, time.Since(get(s.Waiting())[0].Asked) < time.Minute, "it is fresh again")
}
