package limits

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fakeHierarchy lays out plain files as systemd delegates cgroups to a user.
func fakeHierarchy(t *testing.T, root bool) (h hierarchy, delegated string) {
	actual := isRoot
	isRoot = func() bool { return root }
	t.Cleanup(func() { isRoot = actual })
	h = hierarchy{t.TempDir(), "0::/user/app/term\n"}
	delegated = filepath.Join(h.root, "user/app")
	put(t, delegated+"/term/cgroup.procs", "")
	put(t, delegated+"/cgroup.procs", "")
	put(t, delegated+"/cgroup.subtree_control", "cpu memory pids\n")
	return h, delegated
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestDelegatedCgroupHoldsBothCaps(t *testing.T) {
	h, delegated := fakeHierarchy(t, false)
	stale := filepath.Join(delegated, namePrefix+"99999999-1")
	if err := os.Mkdir(stale, 0o755); err != nil {
		t.Fatal(err)
	}
	e := newEnforcer(Caps{Processes: 8, Memory: 64 << 20}, h)
	joins := e.JoinFiles()
	if len(joins) != 1 || filepath.Dir(filepath.Dir(joins[0])) != delegated || e.Gaps() != nil || e.TaskLimit() != nil {
		t.Fatalf("joins %q with gaps %q", joins, e.Gaps())
	}
	dir := filepath.Dir(joins[0])
	if got := []string{read(dir + "/pids.max"), read(dir + "/memory.max"), read(dir + "/memory.swap.max")}; !slices.Equal(got, []string{"40", "67108864", "0"}) {
		t.Errorf("the limits are %q", got)
	}
	if _, err := os.Stat(stale); err == nil {
		t.Error("a dead gsh's cgroup was kept")
	}
	for _, step := range []struct{ file, content, want string }{
		{"memory.events", "max 7\noom_kill_disable 1\noom_kill 0\n", ""},
		{"memory.events", "max 7\noom_kill 1\n", e.caps.tooMuchMemory()},
		{"pids.events", "max 2\n", e.caps.tooManyProcesses()},
	} {
		put(t, filepath.Join(dir, step.file), step.content)
		if got := e.Exceeded(0, nil); got != step.want {
			t.Errorf("after %q: got %q", step.content, got)
		}
	}
}

func TestRootStaysInItsOwnCgroup(t *testing.T) {
	h, _ := fakeHierarchy(t, true)
	if e := newEnforcer(Caps{Processes: 8, Memory: 1 << 30}, h); e.JoinFiles() != nil || len(e.Gaps()) != 2 {
		t.Errorf("joins %q with gaps %q", e.JoinFiles(), e.Gaps())
	}
}

func TestMeasuresWithoutCgroup(t *testing.T) {
	self := []int{os.Getpid()}
	for _, c := range []struct {
		caps  Caps
		first int
		want  string
	}{
		{Caps{Memory: 4 << 10}, 0, "more than 4 KiB of memory"},
		{Caps{Processes: 1}, 0, "more than 1 processes"},
		{Caps{Processes: 1, Memory: 1 << 40}, os.Getpid(), ""},
	} {
		if got := newEnforcer(c.caps, hierarchy{}).Exceeded(c.first, self); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q, want %q", c.caps, got, c.want)
		}
	}
}
