package history

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, f File, want ...string) {
	t.Helper()
	if got, err := f.Load(); err != nil || !slices.EqualFunc(got, want, func(e Entry, command string) bool { return e.Command == command }) {
		t.Errorf("loaded %v, %v; want %q", got, err, want)
	}
}

func TestTimesAreKeptBesideCommandsThatHaveNone(t *testing.T) {
	f := In(t.TempDir())
	must(t, os.WriteFile(string(f), []byte("gsh history 1\n#5\n\"dated\"\n\"undated\"\n"), 0o600))
	must(t, f.Add("new"))
	if got, _ := f.Load(); len(got) != 3 || got[0].Time != 5 || got[1].Time != 0 || got[2].Time < 1e9 {
		t.Errorf("loaded %v", got)
	}
}

func TestAnyBytesComeBack(t *testing.T) {
	f := In(t.TempDir() + "/new")
	expect(t, f)
	commands := []string{"for x in a\ndo echo \"$x\"\ndone", "echo 日本 \xff\x1b[2J\r", `a\nb `}
	for _, command := range commands {
		must(t, f.Add(command))
		must(t, f.Add(command))
	}
	must(t, f.Add(strings.Repeat("x", MaxCommand+1)))
	expect(t, f, commands...)
}

func TestOldestCommandsMakeRoomInAPrivateFile(t *testing.T) {
	f := In(t.TempDir())
	content, want := "gsh history 1\n", []string{}
	for i := range Limit + 5 {
		content += fmt.Sprintf("\"%d\"\n", i)
		want = append(want, fmt.Sprint(i))
	}
	must(t, os.WriteFile(string(f), []byte(content), 0o644))
	must(t, f.Add("last"))
	expect(t, f, append(want[6:], "last")...)
	if info, _ := os.Stat(string(f)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestSeveralShellsLoseNothing(t *testing.T) {
	f := In(t.TempDir())
	var shells sync.WaitGroup
	for shell := range 8 {
		shells.Go(func() {
			for i := range 20 {
				if err := f.Add(fmt.Sprint(shell, " ", i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	shells.Wait()
	if got, err := f.Load(); len(got) != 160 {
		t.Errorf("%d commands of 160 are left, error %v", len(got), err)
	}
}

func TestDamagedLinesAreSkipped(t *testing.T) {
	f := In(t.TempDir())
	must(t, os.WriteFile(string(f), []byte("gsh history 1\n\"a\"\n\x00\x00\n\"b\"\n\"cut sho"), 0o600))
	must(t, f.Add("c"))
	expect(t, f, "a", "b", "c")
}

func TestOtherFormatsAreLeftAlone(t *testing.T) {
	for content, want := range map[string]string{"gsh history 2\n\"a\"\n": "upgrade gsh", "ls -l\n": "not a gsh history file"} {
		f := In(t.TempDir())
		must(t, os.WriteFile(string(f), []byte(content), 0o600))
		if err := f.Add("b"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("adding to %q: %v", content, err)
		}
		if after, _ := os.ReadFile(string(f)); string(after) != content {
			t.Errorf("%q became %q", content, after)
		}
	}
}

func TestRemoveAndClear(t *testing.T) {
	f := In(t.TempDir())
	for _, command := range []string{"secret", "ls", "secret"} {
		must(t, f.Add(command))
	}
	must(t, f.Remove("secret"))
	expect(t, f, "ls")
	must(t, f.Clear())
	expect(t, f)
}
