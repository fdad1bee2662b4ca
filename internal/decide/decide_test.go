//go:build unix

package decide

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/agent"
	"gsh/internal/config"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

// scratch is a home with a key, a repository in it, and a folder beside that. Nothing runs there.
type scratch struct{ home, root, other string }

func newScratch(t *testing.T) scratch {
	home, err := filepath.EvalSymlinks(t.TempDir())
	s := scratch{home, home + "/project", home + "/other"}
	for _, file := range []string{".ssh/id_ed25519", "project/.git/HEAD", "project/.git/config", "project/.githooks/pre-push", "project/private/a", "other/a"} {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(filepath.Join(home, file)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(home, file), nil, 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s scratch) decider(adjust func(*Setting)) *Decider {
	settings, gitDir := config.Default(), s.root+"/.git"
	settings.Sandbox.Hide = []string{s.root + "/private"}
	profile := &sandbox.Profile{
		Backend: sandbox.Namespaces, Writable: []string{s.root},
		Protected: []string{gitDir + "/config", s.root + "/.githooks"}, Hidden: []string{s.home + "/.ssh", s.root + "/private"},
	}
	setting := Setting{
		Config: &settings, Workspace: workspace.Workspace{Root: s.root, GitDir: gitDir, CommonDir: gitDir},
		Profile: func() *sandbox.Profile { return profile },
		Place: policy.Place{
			Workspace: s.root, Roots: []string{s.root}, GitDir: gitDir, CommonDir: gitDir, Home: s.home,
			Sandboxed: true, NetworkClosed: true, Gated: true,
		},
	}
	if adjust != nil {
		adjust(&setting)
	}
	return New(setting)
}

func (s scratch) line(source string) Line {
	return Line{Line: policy.Line{Source: source, Dir: s.root, Env: []string{"HOME=" + s.home}}, Text: source}
}

func (s scratch) command(words string) Command {
	args := strings.Fields(words)
	return Command{Args: args, Path: "/usr/bin/" + args[0], Dir: s.root}
}

func (s scratch) process(words string) Process {
	args := strings.Fields(words)
	return Process{policy.Process{Args: args, Path: "/usr/bin/" + args[0], Dir: s.root}, [][]string{{"make"}}}
}

type program string

func (p program) Program() string   { return string(p) }
func (program) OpenFiles() []string { return nil }

func change(by program, op gate.Op, path string) Change {
	return Change{Op: op, File: gate.File{Path: path, Kind: gate.Regular}, By: by, Made: func(string) bool { return false }}
}

func toolUse(dir string, use agent.FileUse) ToolUse {
	return ToolUse{Event: agent.Event{Agent: agent.Claude, Dir: dir, Tool: "Edit", Files: []agent.FileUse{use}}}
}

// stored holds approvals that a person gave before the call.
type stored struct{ waiting, given []policy.Finding }

func (s *stored) Given() []policy.Finding { return s.given }
func (s *stored) Claim(findings []policy.Finding) {
	for _, finding := range findings {
		if slices.ContainsFunc(s.waiting, func(f policy.Finding) bool { return f.Key == finding.Key }) {
			s.given = append(s.given, finding)
		}
	}
}
func (*stored) GrantFor(policy.Finding) policy.Grant { return policy.Grant{} }

func inMode(mode policy.Mode) func(*Setting) { return func(s *Setting) { s.Config.Policy.Mode = mode } }
func locking(key string) func(*Setting)      { return func(s *Setting) { s.Config.Locked = []string{key} } }
func inPreview(s *Setting)                   { s.Preview = true }
func forPerson(s *Setting)                   { s.Place.Person = true }

func TestRulings(t *testing.T) {
	s := newScratch(t)
	key, lateCall, hooked := s.home+"/.ssh/id_ed25519", s.line("ls"), s.line("ls")
	lateCall.Number, hooked.Hooks = 10_001, &HookVerdict{Verdict: policy.Deny, Reason: "not today"}
	host := Connection{Blocked: sandbox.Blocked{Host: "example.com:443", Allow: "example.com"}}
	for name, c := range map[string]struct {
		action  Action
		setting func(*Setting)
		author  Author
		verdict policy.Verdict
		rule    string
	}{
		"an ordinary line":             {action: s.line("ls | wc -l"), verdict: policy.Allow},
		"a denied line":                {action: s.line("ls; sudo id"), verdict: policy.Deny, rule: "privilege"},
		"a denied command":             {action: s.command("sudo id"), verdict: policy.Deny, rule: "privilege"},
		"a denied process":             {action: s.process("sudo id"), verdict: policy.Deny, rule: "privilege"},
		"a user's hook":                {action: hooked, verdict: policy.Deny, rule: "hook"},
		"too many calls":               {action: lateCall, verdict: policy.Deny, rule: "max-calls"},
		"a person's many calls":        {action: lateCall, setting: forPerson, verdict: policy.Allow},
		"a mode":                       {action: s.command("touch a"), setting: inMode(policy.AskMode), verdict: policy.Ask, rule: "mode-ask"},
		"a mode, in a wrapper":         {action: s.command("touch a"), setting: inMode(policy.AskMode), author: AgentWrapper, verdict: policy.Allow},
		"a rule, in a wrapper":         {action: s.command("sudo id"), author: AgentWrapper, verdict: policy.Deny, rule: "privilege"},
		"reading a key":                {action: Open{Path: key, Dir: s.root, Read: true}, verdict: policy.Ask, rule: "secret-read"},
		"reading a key, locked":        {action: Open{Path: key, Dir: s.root, Read: true}, setting: locking("sandbox.read"), verdict: policy.Deny, rule: "secret-read"},
		"a question in a preview":      {action: s.command("touch " + s.other + "/a"), setting: inPreview, verdict: policy.Allow},
		"a denial in a preview":        {action: s.command("sudo id"), setting: inPreview, verdict: policy.Deny, rule: "privilege"},
		"a harmless git key":           {action: s.command("git config alias.co checkout"), verdict: policy.Allow},
		"a git key that runs":          {action: s.command("git config core.editor vim"), verdict: policy.Ask, rule: "git-hook"},
		"a change in the workspace":    {action: change("python3", gate.Write, s.root+"/a"), verdict: policy.Allow},
		"a change outside":             {action: change("python3", gate.Write, s.other+"/a"), verdict: policy.Deny, rule: "outside-workspace"},
		"a change, read-only":          {action: change("python3", gate.Write, s.other+"/a"), setting: inMode(policy.ReadOnly), verdict: policy.Deny, rule: "read-only"},
		"a change to a protected file": {action: change("python3", gate.Write, s.root+"/.githooks/pre-push"), verdict: policy.Deny, rule: "protected-path"},
		"a change to a hidden file":    {action: change("python3", gate.Remove, key), verdict: policy.Deny, rule: "secret"},
		"removing history":             {action: change("/usr/bin/rm", gate.Remove, s.root+"/.git/HEAD"), verdict: policy.Deny, rule: "git-folder"},
		"git removing history":         {action: change("/usr/bin/git", gate.Remove, s.root+"/.git/HEAD"), verdict: policy.Allow},
		"a closed host":                {action: host, verdict: policy.Deny, rule: "network"},
		"a tool in the workspace":      {action: toolUse(s.root, agent.FileUse{Path: s.root + "/a", Write: true}), verdict: policy.Allow},
		"a tool reading a key":         {action: toolUse(s.root, agent.FileUse{Path: key, Read: true}), verdict: policy.Ask, rule: "secret-read"},
		"a tool reading a hidden file": {action: toolUse(s.root, agent.FileUse{Path: s.root + "/private/a", Read: true}), verdict: policy.Deny, rule: "hide"},
		"an agent's gsh log":           {action: Subcommand{Text: "gsh log", OnlyReads: true}, verdict: policy.Allow},
		"an agent's gsh approve":       {action: Subcommand{Text: "gsh approve a"}, verdict: policy.Deny, rule: "gsh-control"},
		"a person's gsh approve":       {action: Subcommand{Text: "gsh approve a"}, setting: forPerson, verdict: policy.Ask, rule: "gsh-control"},
	} {
		got := s.decider(c.setting).Decide(c.action, Call{Author: c.author})
		if got.Verdict != c.verdict || c.rule != "" && got.Rule != c.rule {
			t.Errorf("%s: got %s by %q (%s), want %s by %q", name, got.Verdict, got.Rule, got.Reason, c.verdict, c.rule)
		}
	}
}

func TestAYesGivesWhatItShowedUnlessALockCameSince(t *testing.T) {
	s := newScratch(t)
	for lock, action := range map[string]Action{
		"sandbox.allowed_mounts":  s.command("touch " + s.other + "/a"),
		"sandbox.filesystem_mode": s.command("git config core.editor vim"),
		"sandbox.read":            Open{Path: s.home + "/.ssh/id_ed25519", Dir: s.root, Read: true},
		"network.allow":           Connection{Blocked: sandbox.Blocked{Host: "example.com:443", Allow: "example.com"}},
	} {
		first := s.decider(nil).Decide(action, Call{})
		request := slices.Concat(first.Questions, first.Remedy)
		if len(request) != 1 || !request[0].Needs.Widens() {
			t.Fatalf("%s: the request is %+v", lock, request)
		}
		got := s.decider(nil).Decide(action, Call{Approvals: &stored{waiting: request}})
		if got.Verdict != policy.Allow || !got.Grant.Includes(request[0].Needs) || !request[0].Needs.Includes(got.Grant) {
			t.Errorf("%s: after a yes to %+v, got %s with %+v", lock, request[0].Needs, got.Verdict, got.Grant)
		}
		if got := s.decider(locking(lock)).Decide(action, Call{Approvals: &stored{waiting: request}}); got.Verdict != policy.Deny || got.Grant.Widens() {
			t.Errorf("%s: under the lock, got %s with %+v", lock, got.Verdict, got.Grant)
		}
	}
}

func TestAStartupFileSpendsNoApproval(t *testing.T) {
	s := newScratch(t)
	action := s.command("touch " + s.other + "/a")
	approvals := &stored{waiting: s.decider(nil).Decide(action, Call{}).Questions}
	if got := s.decider(nil).Decide(action, Call{Author: StartupFile, Approvals: approvals}); got.Verdict != policy.Ask || len(approvals.given) > 0 {
		t.Errorf("got %s, and %d approvals were spent", got.Verdict, len(approvals.given))
	}
}

func TestWhatPassesIsAllowed(t *testing.T) {
	s, passed := newScratch(t), 0
	programs := strings.Fields("ls cat rm git sudo kubectl curl make touch chmod dd psql frobnicate")
	operands := []string{"", "-rf /", "status", "push --force", "delete ns a", s.home + "/.ssh/id_ed25519", s.other + "/a", "of=/dev/sda"}
	for _, mode := range []policy.Mode{policy.Auto, policy.AskMode, policy.AskAll, policy.ReadOnly} {
		d := s.decider(inMode(mode))
		for _, program := range programs {
			for _, operand := range operands {
				process := s.process(program + " " + operand)
				if passes, _ := d.Passes(process.Process); passes {
					passed++
					if got := d.Decide(process, Call{}); got.Verdict != policy.Allow {
						t.Errorf("%s, %q passes, but gets %s by %s", mode, process.Args, got.Verdict, got.Rule)
					}
				}
			}
		}
	}
	if passed == 0 {
		t.Error("nothing passed")
	}
}

func TestOnlyAYesToAnObjectionCoversWhatACommandStarts(t *testing.T) {
	s := newScratch(t)
	for want, yes := range map[policy.Verdict]policy.Finding{
		policy.Allow: {Verdict: policy.Ask, Key: "make", Args: []string{"make"}, Rule: "deploy"},
		policy.Ask:   {Verdict: policy.Allow, Key: "make", Args: []string{"make"}, Rule: "grant-env-file", Needs: policy.Grant{Read: []string{s.root + "/.env"}}},
	} {
		if got := s.decider(nil).Decide(s.process("terraform destroy"), Call{Approvals: &stored{given: []policy.Finding{yes}}}); got.Verdict != want {
			t.Errorf("after a yes to %s, got %s, want %s", yes.Rule, got.Verdict, want)
		}
	}
}

func (s scratch) write(t *testing.T, name, content string) {
	path := filepath.Join(s.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsObeyedDeeperInTheWorkspace(t *testing.T) {
	s := newScratch(t)
	s.write(t, "xdg/git/config", "[core]\nhooksPath = checks\n")
	s.write(t, "project/app/.git/HEAD", "")
	d := s.decider(func(setting *Setting) { setting.ConfigHome = s.home + "/xdg" })
	for name, want := range map[string]policy.Verdict{
		"checks/pre-commit": policy.Deny, ".gemini/settings.json": policy.Deny, ".claude/worktrees.json": policy.Deny,
		"docs/pre-commit": policy.Allow, ".gemini/worktrees/a/main.go": policy.Allow, ".claude/worktrees/a/main.go": policy.Allow,
	} {
		if got := d.Decide(change("python3", gate.Write, s.root+"/app/"+name), Call{}); got.Verdict != want {
			t.Errorf("%s: got %s, want %s", name, got.Verdict, want)
		}
	}
}

func TestAnEmptyFileIsNoStandIn(t *testing.T) {
	s := newScratch(t)
	staging := change("git", gate.Rename, s.root+"/.git/index")
	staging.From = gate.File{Path: staging.File.Path + ".lock", Kind: gate.Regular}
	for content, want := range map[string]policy.Verdict{"": policy.Allow, "\n": policy.Allow, "TOKEN=\n": policy.Deny} {
		id, _ := hex.DecodeString(git.BlobIDs([]byte(content))[0])
		s.write(t, "project/.git/index.lock", "DIRC"+string(id))
		d := s.decider(func(setting *Setting) {
			setting.Profile().StandIns = []sandbox.StandIn{{Path: s.home + "/.acme/token", Content: content}}
		})
		if got := d.Decide(staging, Call{}); got.Verdict != want {
			t.Errorf("staging %q: got %s, want %s", content, got.Verdict, want)
		}
	}
}

func TestATemplateMayHaveBlankValues(t *testing.T) {
	for name, want := range map[string]bool{".env.local": true, "prod.env": true, ".env.example": false, ".env.dist": false, "main.go": false} {
		if looksLikeDotenv(name) != want {
			t.Errorf("looksLikeDotenv(%q) is not %v", name, want)
		}
	}
}
