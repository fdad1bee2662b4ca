package monitor

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gsh/internal/undo"
)

// snapshot has a line for each path, and one for git's state.
type snapshot map[string]string

func (s *site) snapshot() snapshot {
	tree, firstNames := snapshot{}, map[uint64]string{}
	err := filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == ".git" {
			return filepath.SkipDir
		}
		info, _ := entry.Info()
		name := strings.TrimPrefix(path, s.root)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			inode := info.Sys().(*syscall.Stat_t).Ino
			if firstNames[inode] == "" {
				firstNames[inode] = name
			}
			content = fmt.Sprintf("%d bytes %x %.12q, as %s", len(data), crc32.ChecksumIEEE(data), data, firstNames[inode])
		}
		tree[name] = fmt.Sprint(info.Mode(), " ", content)
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
	tree["git"] = s.outside("cat .git/HEAD .git/MERGE_HEAD; git for-each-ref refs/heads refs/tags; git stash list --format='%H %gs'; git ls-files -st; git worktree list")
	return tree
}

// outside runs source as the user would, unseen.
func (s *site) outside(source string) string {
	s.Helper()
	command := exec.Command("sh", "-ec", "set +e; "+source)
	command.Dir, command.Env = s.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.root, "GIT_AUTHOR_NAME=u", "GIT_COMMITTER_NAME=u", "EMAIL=u@example.com"}
	output, err := command.Output()
	if err != nil {
		s.Fatalf("%s: %v", source, err)
	}
	return string(output)
}

func (s *site) compare(want snapshot, story string) {
	s.Helper()
	got, differences := s.snapshot(), ""
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			differences += fmt.Sprintf("%s\n   is %s\n  not %s\n", name, got[name], want[name])
		}
	}
	if differences != "" {
		s.Fatalf("%safter:\n%s", differences, story)
	}
}

func (s *site) history() *undo.History {
	history, err := s.store().History()
	if err != nil {
		s.Fatal(err)
	}
	return history
}

func (s *site) undo(onEdits undo.OnEdits) (undo.Result, error) {
	s.Helper()
	history := s.history()
	entry, found := history.Find(s.config.Call)
	if !found {
		s.Fatal("the call left no entry")
	}
	return history.Undo(undo.Request{Entries: []undo.Entry{entry}, OnEdits: onEdits})
}

// undoAndCompare undoes the latest call.
func (s *site) undoAndCompare(want snapshot, story string) undo.Result {
	s.Helper()
	result, err := s.undo(undo.Stop)
	if err != nil || result.Failed != nil {
		s.Fatalf("undoing %s: %v, %+v", story, err, result)
	}
	s.compare(want, story)
	return result
}

func TestUndoAfterGitRewroteTheWorkTree(t *testing.T) {
	s := newSite(t, `mkdir -p src dist; echo dist/ > .gitignore; echo local.ini >> .gitignore; echo 1 | tee src/a src/b > dist/tracked
		git add -f .; git commit -qm one; git checkout -qb other; git rm -qr src; git commit -qm two; git checkout -q main
		echo 2 | tee src/a dist/tracked untracked > local.ini`)
	start := s.snapshot()
	for _, source := range []string{"git reset --hard", "git clean -fdx", "git stash -a", "git checkout -f other"} {
		if s.run(source); maps.Equal(s.snapshot(), start) {
			t.Fatalf("%s changed nothing", source)
		}
		s.undoAndCompare(start, source)
	}
}

func TestOperandsAreSavedWithoutAGate(t *testing.T) {
	s := newSite(t, startingTree)
	start := s.snapshot()
	for _, command := range []string{"rm -rf a b", "env mv a/a b/new", "mv b a/a", "mv c b/a", "cp -r a new", "sed -i s/a/x/ a/b b/b/a/c", "mkdir -p x/y/z", "dd if=c of=a/b", "chmod -R 700 a"} {
		s.config.Call += "c"
		m, args := New(s.config), strings.Fields(command)
		if !m.SaveOperands(args, s.root) {
			t.Fatalf("%s was refused", command)
		}
		run := exec.Command(args[0], args[1:]...)
		if run.Dir = s.root; run.Run() != nil || maps.Equal(s.snapshot(), start) {
			t.Fatalf("%s failed, or changed nothing", command)
		}
		m.Flush()
		s.undoAndCompare(start, command)
	}
}

func TestGitStateIsUndone(t *testing.T) {
	s := newSite(t, `echo 1 | tee a > b; git add -A; git commit -qm one; git tag -am note v1
		git checkout -qb dir/side; echo side > a; git commit -qam side; git checkout -q main; echo main > a; git commit -qam two
		for n in 1 2 3; do echo $n$n > b; git stash push -qm "stash $n"; done; git pack-refs --all
		git worktree add -q --detach inner; echo inner > .git/info/exclude; echo new > c; git add -N c`)
	start := s.snapshot()
	for _, source := range []string{
		"git commit -qam three", "git commit -q --amend -m other", "git reset -q --hard HEAD~1", "git checkout -qf --detach v1", "git add c",
		"git branch -m trunk", "git branch -qD dir/side; git branch dir", "git tag -d v1; git tag v2", "git update-index --skip-worktree a",
		"git stash drop -q stash@{1}", "git stash drop -q stash@{2}", "git stash clear", "git rm -q --cached c; git stash pop -q", "git add c; git stash -q",
		"git reset -q; git merge dir/side", "git reset -q; git rebase dir/side", "git worktree remove inner",
		"git worktree add -q extra && git -C extra commit -q --allow-empty -m there",
	} {
		if s.run(source); maps.Equal(s.snapshot(), start) {
			t.Fatalf("%s changed nothing", source)
		}
		s.undoAndCompare(start, source)
		if status := s.outside("git status --short --branch; git -C inner status --short"); status != "## main\n A c\n" {
			t.Fatalf("after undoing %s: %s", source, status)
		}
	}
	s.run("touch a; git status; git stash list; git gc -q")
	if _, found := s.history().Find(s.config.Call); found {
		t.Error("a call that changed nothing has an entry")
	}
}

func TestUsersLaterGitWorkStays(t *testing.T) {
	s := newSite(t, "echo 1 | tee a > b; git add -A; git commit -qm one")
	s.run("echo 2 > a; git commit -qam agent; git tag agents; echo 3 > a; git stash -q")
	s.outside("git branch users; echo 2 > b; git stash push -qm users; echo 3 > b; git add b")
	if _, err := s.undo(undo.Stop); err != nil {
		t.Fatal(err)
	}
	const report = "git log --format=%s; git log -1 --format=%s users; git tag; git stash list --format=%gs; git status -s"
	if got := s.outside(report); got != "one\nagent\nOn main: users\nM  b\n" {
		t.Errorf("got %q", got)
	}

	for _, later := range []string{"git commit -q --allow-empty -m users", "git checkout -q users"} {
		s.run("git checkout -qfB agents main")
		s.outside(later)
		before := s.snapshot()["git"]
		if result, err := s.undo(undo.Stop); !errors.Is(err, undo.ErrEdited) {
			t.Errorf("after %s: %+v, %v", later, result, err)
		}
		if _, err := s.undo(undo.Keep); err != nil || !strings.HasPrefix(before, s.outside("cat .git/HEAD")) {
			t.Errorf("after %s, HEAD was moved: %v", later, err)
		}
		s.outside("git checkout -qf main")
	}
}

func TestPushCannotBeUndone(t *testing.T) {
	s := newSite(t, "git commit -q --allow-empty -m one; git init -q --bare ../remote.git")
	start := s.snapshot()
	s.run("git push -n ../remote.git main; git push -q ../remote.git main")
	if result := s.undoAndCompare(start, "a push"); !slices.Equal(result.Irreversible, []string{"git push -q ../remote.git main"}) {
		t.Errorf("got %q", result.Irreversible)
	}
}

func TestWhatCannotBeSavedIsAskedAbout(t *testing.T) {
	s := newSite(t, "seq 300000 | tee big committed > app.log; git add committed; git commit -qm one")
	start := s.snapshot()
	for _, source := range []string{"rm big", "echo > big", "echo more >> big", "echo more >> big; rm big", "mv big other; chmod 600 other", "gzip big", "sed -i 1d big", "ln big other; rm big"} {
		if s.run(source); s.asked > 0 || s.warnings != nil {
			t.Fatalf("%s: %d questions, warnings %q", source, s.asked, s.warnings)
		}
		s.undoAndCompare(start, source)
	}
	if s.run("true <> big; mv big other; truncate -s 1 other; mv other big"); s.asked != 2 {
		t.Errorf("%d questions", s.asked)
	}
	s.compare(start, "two refusals")
	if s.run("seq 300000 > own; truncate -s 1 committed app.log own"); s.asked != 2 || len(s.warnings) != 2 {
		t.Errorf("%d questions, warnings %q", s.asked, s.warnings)
	}
}

func TestOnlyWhatGitHoldsGoesUnasked(t *testing.T) {
	s := newSite(t, `seq 300000 | tee committed staged retimed > filtered; touch -d 2020-01-01 committed retimed filtered
		git config filter.short.clean 'sed 1d'; echo 'filtered filter=short' > .gitattributes; git add -A; git commit -qm one
		echo more >> staged; git add staged; printf 2 | dd of=retimed conv=notrunc status=none; touch -d 2020-01-01 retimed
		mkdir data; seq 300000 > data/big; sleep 0.02`)
	start := s.snapshot()
	for i, source := range []string{
		"truncate -s 1 staged", "truncate -s 1 retimed", "truncate -s 1 filtered",
		"mkdir new; touch new/big; rm -r new; mv data new; truncate -s 1 new/big; mv new data",
	} {
		if s.run(source); s.asked != i+1 {
			t.Fatalf("%s did not ask", source)
		}
		s.compare(start, source)
	}
	if s.run("truncate -s 1 committed"); s.asked != 4 || len(s.warnings) != 1 {
		t.Errorf("%d questions, warnings %q", s.asked, s.warnings)
	}
	s.outside("git restore committed")
	s.compare(start, "git restore")
}

func TestEveryEditOfALaunchedAgentIsSaved(t *testing.T) {
	s := newSite(t, "echo first > a")
	start := s.snapshot()
	s.config.Resident = true
	m := New(s.config)
	for edit := range 4 {
		if !m.SaveTarget(s.root+"/a", false) {
			t.Fatal("refused")
		}
		s.outside(fmt.Sprintf("echo %d > a", edit))
		m.Flush() // as when it pauses
	}
	s.undoAndCompare(start, "four edits")
}

func TestOtherWritersAreNoticed(t *testing.T) {
	s := newSite(t, "echo 1 > db; mkfifo ../go")
	go func() {
		time.Sleep(time.Second) // the call has long closed the file by then
		_ = os.WriteFile(s.root+"/db", []byte("the user's"), 0o644)
		_ = os.WriteFile(s.root+"/../go", []byte("\n"), 0o644)
	}()
	s.run(": <> db; read line < ../go")
	if result, err := s.undo(undo.Stop); !errors.Is(err, undo.ErrEdited) || !strings.Contains(result.Left[0].Obstacle.Error(), "another process") {
		t.Errorf("%+v, %v", result, err)
	}

	s.run("echo 2 > db")
	server, err := os.OpenFile(s.root+"/db", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	if result, err := s.undo(undo.Stop); !errors.Is(err, undo.ErrEdited) || !strings.Contains(result.Left[0].Obstacle.Error(), "open for writing") {
		t.Errorf("%+v, %v", result, err)
	}
	server.Close()
	if _, err := s.undo(undo.Stop); err != nil || s.outside("cat db") != "the user's" {
		t.Error(err)
	}
}

func TestLogCountsFilesNotSystemCalls(t *testing.T) {
	s := newSite(t, "echo 1 | tee a b > c")
	s.run("sed -i s/1/2/ a; echo > t; rm t; rm b; echo > b; echo > c; rm c; echo > t; mv t d; git add -A")
	var got []string
	for _, record := range s.records {
		got = append(got, record.Op+" "+strings.TrimPrefix(record.Path, s.root+"/"))
	}
	if want := []string{"write a", "write b", "remove c", "create d", "other .git"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
