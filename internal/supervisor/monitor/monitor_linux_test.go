package monitor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gsh/audit"
	"gsh/internal/config"
	"gsh/internal/decide"
	"gsh/internal/kernel/gate/gatetest"
	"gsh/internal/undo"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

func TestMain(m *testing.M) {
	if order := os.Getenv(undoVariable); order != "" {
		os.Exit(undoOnOrder(order))
	}
	gatetest.Main(m)
}

// site is a repository in a scratch folder, watched by a gate but in no sandbox.
type site struct {
	*testing.T
	config   Config
	root     string
	blocks   []string
	warnings []string
	// asked counts the questions, which get the answer agrees.
	asked  int
	agrees bool
	// fatal, if set, counts down to the change at which the call is killed.
	fatal   int
	script  *gatetest.Script
	records []audit.Record
}

func newSite(t *testing.T, setUp string) *site {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	s := &site{T: t, root: dir + "/work"}
	if err := os.Mkdir(s.root, 0o755); err != nil {
		t.Fatal(err)
	}
	s.config = Config{Host: s, Profile: sandbox.Profile{Backend: sandbox.Off}, Workspace: workspace.Workspace{TooWide: true}, User: workspace.User{StateDir: dir + "/set-up"}}
	if output := s.run("set -e; git init -q -b main; " + setUp + "; echo ready"); output != "ready\n" {
		t.Fatal(output)
	}
	s.records = nil
	s.config.Workspace, s.config.User = workspace.Find(s.root, "/nowhere"), workspace.User{StateDir: dir + "/state"}
	s.config.Undo = config.Undo{Enabled: true, MaxSize: 64 << 20, MaxFileSize: 1 << 20, MaxAge: time.Hour}
	s.config.Profile = sandbox.Profile{Backend: sandbox.Landlock, Writable: []string{s.root}}
	for _, name := range []string{".git/config", ".git/hooks", ".vscode"} {
		s.config.Profile.Protected = append(s.config.Profile.Protected, filepath.Join(s.root, name))
	}
	s.config.Profile.Guarded = []string{s.root + "/.mcp.json", s.root + "/.gitmodules", s.root + "/tools/hooks"}
	return s
}

func (s *site) Decide(action decide.Action) decide.Ruling {
	setting := decide.Setting{Config: &config.Config{}, Workspace: s.config.Workspace, Profile: func() *sandbox.Profile { return &s.config.Profile }}
	return decide.New(setting).Decide(action, decide.Call{})
}

func (s *site) Screen(policy.Process) bool            { return true }
func (s *site) Judge(policy.Process, [][]string) bool { return true }
func (s *site) Permit(decide.Ruling) bool             { s.asked++; return s.agrees }
func (s *site) Moving(_, _ string)                    {}
func (s *site) Explain(b Block)                       { s.blocks = append(s.blocks, b.Rule+": "+b.Subject()) }
func (s *site) Warn(_, text string)                   { s.warnings = append(s.warnings, text) }
func (s *site) Log(records ...audit.Record)           { s.records = append(s.records, records...) }

func (s *site) Changing(Change) {
	if s.fatal == 1 {
		s.script.Kill()
	} else if s.fatal > 1 {
		s.fatal--
	}
}

func (s *site) run(source string) string {
	s.blocks, s.config.Call = nil, s.config.Call+"c"
	script, m := gatetest.Start(s.T, s.root, source), New(s.config)
	s.script = script
	go func() { _ = m.Serve(script.Listener) }()
	output := script.Wait()
	m.Stop()
	if held := m.TakeHeld(); len(held.Changes) > 0 {
		s.blocks = append(s.blocks, "held: "+held.Subject)
	}
	if s.fatal > 0 {
		s.fatal = 0
		m.call.journal.Leave("") // unsealed
	}
	m.Flush()
	return output
}

// expect runs source, and checks the last line that it printed and the notes.
func (s *site) expect(source, lastLine string, blocks ...string) {
	s.Helper()
	output := s.run(source)
	if !strings.HasSuffix("\n"+output, "\n"+lastLine+"\n") || !slices.Equal(s.blocks, blocks) {
		s.Errorf("%s\nprinted %q, want it to end with %q\nnotes %q, want %q", source, output, lastLine, s.blocks, blocks)
	}
}

func (s *site) store() undo.Store {
	return undo.StoreOf(s.config.User, s.config.Workspace, s.config.Undo)
}

func TestProtectedNamesCannotBeCreated(t *testing.T) {
	s := newSite(t, "mkdir -p other/hooks; echo > a")
	s.expect("ln -s a .mcp.json; touch .mcp.json; cp a .mcp.json; mv a .mcp.json; wc -c <.mcp.json", "0", "held: creating .mcp.json", "protected-path: creating .mcp.json")
	s.expect("ln -s .git/hooks h; echo > h/pre-commit; ls -A | grep -c mcp", "0", "held: creating .git/hooks/pre-commit")
	s.expect("ls h | grep -vc sample", "0")
	s.expect("mv other tools; ln -s other tools; mkdir tools; echo tools/*", "tools/*", "protected-path: changing tools")
}

func TestOnlyGitDestroysHistory(t *testing.T) {
	s := newSite(t, "echo 1 > a; git add a; git commit -qm one; git branch side")
	output := s.run("rm -rf .git; mv .git gone; find .git -type f -exec sed -i s/e/x/ {} +; : > .git/HEAD")
	if !slices.ContainsFunc(s.blocks, func(note string) bool { return strings.HasPrefix(note, "git-folder: ") }) {
		t.Errorf("notes %q after %s", s.blocks, output)
	}
	s.expect("git fsck --strict && git status -s && git log --format=%s side", "one")
	s.expect("touch .git/index.lock; git branch -qd side && git gc -q --prune=now; echo $?", "0")
	s.expect("rm .git/index.lock && git worktree add -q w && git worktree remove w; echo $?", "0")
}

func TestGitConfigIsWrittenForGit(t *testing.T) {
	s := newSite(t, "git init -q --bare remote.git; git commit -q --allow-empty -m one")
	s.expect("git remote add origin ./remote.git && git push -qu origin main && git config user.name A && git config branch.main.remote", "origin")
	s.expect("git config core.fsmonitor ./x; git config core.fsmonitor; echo $?", "1", "held: changing core.fsmonitor in .git/config")
	s.expect("echo '[a]' >> .git/config; grep -c '^.a.$' .git/config", "0", "protected-path: writing .git/config")
	s.expect("git -c protocol.file.allow=always submodule -q add -b main \"$PWD/remote.git\" lib/sub && git config -f .gitmodules submodule.lib/sub.path", "lib/sub")
	s.expect("git -C lib/sub config core.pager x; echo > .git/modules/lib/sub/hooks/post-merge; git -C lib/sub config core.pager; echo $?", "1",
		"held: changing core.pager in .git/modules/lib/sub/config, .git/modules/lib/sub/hooks/post-merge")
}

func TestCheckoutStopsBeforeAProtectedFile(t *testing.T) {
	s := newSite(t, `mkdir .vscode; echo 1 | tee a > .vscode/tasks.json; git add -A; git commit -qm one
		git checkout -qb harmless; echo 2 > a; git commit -qam two
		git checkout -qb tasks; echo 2 > .vscode/tasks.json; git commit -qam three; git checkout -q main`)
	for _, command := range []string{"switch tasks", "-C . checkout -qb new tasks", "merge tasks", "rebase tasks", "reset --hard tasks", "cherry-pick tasks"} {
		s.expect("git "+command+"; git status -s; git log --format=%s", "one", "protected-path: letting git rewrite .vscode/tasks.json")
	}
	s.expect("git switch -q harmless && git merge -q main && git rebase -q main && git checkout -q - && git checkout -q tasks -- a; cat a", "2")
}

func TestStandInIsNotPassedOff(t *testing.T) {
	s := newSite(t, "echo KEY= > .env; mkdir copy; echo > a")
	s.config.Profile.StandIns = []sandbox.StandIn{{Path: s.root + "/.env", Content: "KEY=\n"}}
	const note = "secret-stand-in: copying or committing .env"
	s.expect("cp .env copy; cp .env env.bak; cp .env .env.example; echo .env.* copy/.e* env*", ".env.example copy/.e* env*", note)
	s.expect("rm .env.example; git add -A; git add a; git ls-files", "a", note)
	s.expect("echo KEY=1 > .env; rm -f .env; cat .env", "KEY=", "secret: writing .env")
}

func TestWritesOutsideAreGroupedAndProbesIgnored(t *testing.T) {
	s := newSite(t, "mkdir ../out")
	out := filepath.Dir(s.root) + "/out/"
	s.expect("cd ../out; mkdir __pycache__; touch .python_history missing/a; rm -f gone; echo end", "end")
	s.expect("cd ../out; touch a a b c d e; echo end", "end", "outside-workspace: creating "+out+"a, "+out+"b, "+out+"c and 2 more")
}

func TestReadingAnotherRepositoryIsQuiet(t *testing.T) {
	s := newSite(t, "git init -q ../other; echo > ../other/a")
	s.expect("git -C ../other status --short", "?? a")
	index := filepath.Dir(s.root) + "/other/.git/index"
	s.expect("git -C ../other read-tree --empty; echo end", "end", "outside-workspace: changing "+index+".lock, "+index)
}

func TestLogIsBounded(t *testing.T) {
	s := newSite(t, "echo > old")
	s.run("mv old new; mkdir node_modules; touch node_modules/a $(seq 400)")
	var total int
	for _, record := range s.records {
		total += max(record.Count, 1)
	}
	if first := s.records[0]; first.Op != "rename" || first.Path != s.root+"/old" || first.To != s.root+"/new" || len(s.records) > maxListed+2 || total != 403 {
		t.Errorf("first %+v, %d records for %d changes", first, len(s.records), total)
	}
}
