package session

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

var id = ID{"test", true}

func TestRacingCallsAreEachCountedOnce(t *testing.T) {
	state := t.TempDir()
	counts := make([]int, 32)
	var group sync.WaitGroup
	for i := range counts {
		group.Go(func() {
			var err error
			if counts[i], err = Open(state, id).CountCall("/first"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	slices.Sort(counts)
	for i, count := range counts {
		if count != i+1 {
			t.Fatalf("counts %v", counts)
		}
	}
	later := Open(state, id)
	if count, _ := later.CountCall("/somewhere/else"); count != 33 {
		t.Errorf("count %d, want 33", count)
	}
	if root, _ := later.Root(); root != "/first" {
		t.Errorf("root %q, want the first call's", root)
	}
}

func TestNewerFormatIsAnError(t *testing.T) {
	s := Open(t.TempDir(), id)
	_, _ = s.CountCall("/w")
	write(t, s.path, "gsh session 2\n/w\x00")
	if _, err := s.Root(); err == nil || !strings.Contains(err.Error(), "newer gsh") {
		t.Errorf("error %v", err)
	}
}

func TestRepeatsAndWarnings(t *testing.T) {
	state := t.TempDir()
	_, _ = Open(state, id).CountCall("/w")
	var repeats []int
	var first []bool
	for _, key := range []string{"a", "a", "a", "b", "a"} {
		repeats = append(repeats, Open(state, id).Refused(key))
		first = append(first, Open(state, id).Once(key))
	}
	if !slices.Equal(repeats, []int{1, 2, 3, 1, 1}) || !slices.Equal(first, []bool{true, false, false, true, false}) {
		t.Errorf("repeats %v, first %v", repeats, first)
	}
}

func TestDotenvStopsBeingOwnWhenSomeoneElseEditsIt(t *testing.T) {
	state, dotenv := t.TempDir(), filepath.Join(t.TempDir(), ".env")
	_, _ = Open(state, id).CountCall("/w")
	call := func(created bool, content string) {
		s := Open(state, id)
		s.Touch(dotenv, created)
		write(t, dotenv, content)
		s.Flush()
	}
	call(true, "KEY=\n")
	call(false, "KEY=\nPORT=1\n")
	if !Open(state, id).Created(dotenv) {
		t.Error("the session's own file is not its own")
	}
	write(t, dotenv, "KEY=a real secret\n")
	call(false, "KEY=a real secret\nPORT=2\n")
	if s := Open(state, id); s.Created(dotenv) || !s.Changed(dotenv) {
		t.Errorf("after a person's edit: created %v, changed %v", s.Created(dotenv), s.Changed(dotenv))
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestMarksAreFoundBeforeAndAfterIndexing(t *testing.T) {
	set := marks{path: filepath.Join(t.TempDir(), "marks")}
	for i := range 5000 {
		set.add(markOf("even", strconv.Itoa(2*i)))
		if !set.has(markOf("even", strconv.Itoa(i/2*2))) || set.has(markOf("even", strconv.Itoa(2*i+1))) {
			t.Fatalf("wrong answer after %d marks", i)
		}
	}
}
