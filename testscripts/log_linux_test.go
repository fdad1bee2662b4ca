package testscripts

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
)

var callsEach = flag.Int("calls", 6, "calls by each of the 16 callers in TestParallelCallsAreAllLogged; the full test makes 2000")

func TestParallelCallsAreAllLogged(t *testing.T) {
	const callers = 16
	d := newDesk(t, fmt.Sprintf("max_calls = 0\n[audit]\nmax_size = %d\nbackups = 100\n", 1500**callsEach))
	var group sync.WaitGroup
	for caller := range callers {
		group.Go(func() {
			for call := range *callsEach {
				if got := d.run("-c", fmt.Sprintf(": %d %d", caller, call)); got != (outcome{}) {
					t.Errorf("call %d of caller %d: %+v", call, caller, got)
					return
				}
			}
		})
	}
	group.Wait()
	seen := map[string]bool{}
	for line := range strings.Lines(d.run("log", "--json").output) {
		var record struct{ Event, Command string }
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		seen[record.Event+record.Command] = true
	}
	want := 2 * callers * *callsEach
	if len(seen) != want {
		t.Errorf("got %d different records, want %d", len(seen), want)
	}
	d.expect(d.run("log", "--verify"), 0, fmt.Sprintf("intact: %d records", want))
}
