package gate_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/gate/gatetest"
)

func TestMain(m *testing.M) { gatetest.Main(m) }

type recorder struct {
	t       *testing.T
	root    string
	changes []string
	onExec  func(gate.Exec) gate.Reply
}

func newRecorder(t *testing.T) *recorder {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	return &recorder{t: t, root: root, onExec: func(gate.Exec) gate.Reply { return gate.Proceed() }}
}

func (r *recorder) Exec(exec gate.Exec) gate.Reply  { return r.onExec(exec) }
func (r *recorder) Blind(_ gate.Process, err error) { r.t.Errorf("blind: %v", err) }

func (r *recorder) Change(change gate.Change) gate.Reply {
	text := strings.Join(strings.Fields(fmt.Sprint(change.Op, " ", change.From.Path, " ", change.Path)), " ")
	r.changes = append(r.changes, strings.ReplaceAll(text, r.root+"/", ""))
	return gate.Proceed()
}

func (r *recorder) run(listener *gate.Listener, source string) string {
	script := gatetest.Start(r.t, r.root, source)
	served := make(chan error)
	go func() { served <- listener.Serve(script.Listener, r) }()
	output := script.Wait()
	if err := <-served; err != nil {
		r.t.Error(err)
	}
	return output
}

func TestChangesHaveRealPaths(t *testing.T) {
	steps := [][2]string{
		{"mkdir real", "mkdir real"},
		{"mkdir real/sub", "mkdir real/sub"},
		{"ln -s real/sub link", "create link"},
		{"echo > link/a", "create real/sub/a"},
		{"echo > link/../b", "create real/b"},
		{"echo > ./real//b", "truncate real/b"},
		{"(cd link && echo >> a)", "write real/sub/a"},
		{"ln -s \"$PWD/new\" dangling", "create dangling"},
		{"echo > dangling", "create new"},
		{"echo 7< new > /dev/fd/7", "truncate new"},
		{"echo >> /proc/self/cwd/new", "write new"},
		{"chmod 600 dangling", "chmod new"},
		{"mkfifo fifo", "create fifo"},
		{"chmod 600 fifo", "chmod fifo"},
		{"ln new hard", "link new hard"},
		{"mv hard link/", "rename hard real/sub/hard"},
		{"rm dangling", "remove dangling"},
		{"echo > 'a\\b'", "create a\\b"},
		// None of these changes anything.
		{"cat new; echo > /dev/null; echo | cat > /dev/stdout; rm -f missing; mkdir -p real; unlink real; echo > real", ""},
	}
	var source string
	var want []string
	for _, step := range steps {
		if source += step[0] + "\n"; step[1] != "" {
			want = append(want, step[1])
		}
	}
	for _, ownView := range []bool{false, true} {
		r := newRecorder(t)
		output := r.run(&gate.Listener{OwnView: ownView}, source)
		if !slices.Equal(r.changes, want) {
			t.Errorf("OwnView %v:\n got %q\nwant %q\n%s", ownView, r.changes, want, output)
		}
	}
}

// One process makes the calls, so that they come in a burst.
func TestFolderThatBecomesALinkIsFollowed(t *testing.T) {
	needPerl(t)
	r := newRecorder(t)
	output := r.run(&gate.Listener{}, `perl -e '
		mkdir "real";
		for (1..20) {
			mkdir "a"; open F, ">a/f"; unlink "a/f"; rmdir "a";
			symlink "real", "a"; open F, ">a/f"; unlink "a/f"; unlink "a";
		}'`)
	round := []string{"mkdir a", "create a/f", "remove a/f", "remove a", "create a", "create real/f", "remove real/f", "remove a"}
	if want := append([]string{"mkdir real"}, slices.Repeat(round, 20)...); !slices.Equal(r.changes, want) {
		t.Errorf("got %q\n%s", r.changes, output)
	}
}

func TestLinkBehindAMissingFolderIsFollowed(t *testing.T) {
	needPerl(t)
	r := newRecorder(t)
	output := r.run(&gate.Listener{}, `mkdir real; ln -s real link; perl -e '
		for (1..20) { rmdir "new/../link/f"; mkdir "new"; open F, ">new/../link/f"; unlink "new/../link/f"; rmdir "new" }'`)
	round := []string{"mkdir new", "create real/f", "remove real/f", "remove new"}
	if want := append([]string{"mkdir real", "create link"}, slices.Repeat(round, 20)...); !slices.Equal(r.changes, want) {
		t.Errorf("got %q\n%s", r.changes, output)
	}
}

func TestExecIsSeenWithItsChainAndRefused(t *testing.T) {
	r := newRecorder(t)
	long := strings.Repeat("x", 10_000)
	var args, env []string
	var chain [][]string
	r.onExec = func(exec gate.Exec) gate.Reply {
		if strings.HasPrefix(exec.Path, "/nowhere") {
			t.Error("saw a step in a search of PATH")
		}
		if filepath.Base(exec.Path) != "touch" {
			return gate.Proceed()
		}
		args, _ = exec.Args()
		env, _ = exec.Env()
		chain = exec.Process.Chain()
		return gate.Refuse()
	}
	output := r.run(&gate.Listener{}, "PATH=/nowhere:$PATH env MARK=1 touch '' "+long+"; echo status $?")
	if !slices.Equal(args, []string{"touch", "", long}) || !slices.Contains(env, "MARK=1") {
		t.Errorf("args %.20q, env %.20q", args, env)
	}
	if len(chain) != 2 || chain[0][0] != "sh" || chain[1][0] != "env" {
		t.Errorf("chain %.20q", chain)
	}
	if !strings.Contains(output, "not permitted") || !strings.Contains(output, "status 126") {
		t.Errorf("output %q", output)
	}
}

func TestSlowDecisionHoldsUpNobodyElse(t *testing.T) {
	r := newRecorder(t)
	asked, otherRan := make(chan struct{}), make(chan struct{})
	r.onExec = func(exec gate.Exec) gate.Reply {
		switch filepath.Base(exec.Path) {
		case "uname":
			return gate.Later(func() gate.Reply { close(asked); <-otherRan; return gate.Proceed() })
		case "ls":
			return gate.Later(func() gate.Reply { <-asked; return gate.Proceed() })
		case "id":
			close(otherRan)
		}
		return gate.Proceed()
	}
	if output := r.run(&gate.Listener{}, "uname & ls; id > /dev/null; wait"); output != "Linux\n" {
		t.Errorf("output %q", output)
	}
}

func TestAnotherListenerTakesOver(t *testing.T) {
	r := newRecorder(t)
	script := gatetest.Start(t, r.root, "for i in 1 2 3 4 5 6 7 8 9; do touch $i; done; echo *")
	var first, second gate.Listener
	started := make(chan struct{}, 16)
	r.onExec = func(gate.Exec) gate.Reply { started <- struct{}{}; return gate.Proceed() }
	go func() { _ = first.Serve(script.Listener, r) }()
	<-started
	<-started
	first.Stop()
	go func() { _ = second.Serve(script.Listener, r) }()
	output := script.Wait()
	if second.Stop(); output != "1 2 3 4 5 6 7 8 9\n" || len(r.changes) != 9 {
		t.Errorf("output %q, changes %q", output, r.changes)
	}
}
