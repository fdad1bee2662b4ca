package audit

import (
	"slices"
	"strings"
	"testing"
)

// sentBy returns the lines that a collector would store for a machine's log of five records.
func sentBy(t *testing.T, machine, command string) (lines []string) {
	dir := t.TempDir()
	for range 5 {
		must(t, open(t, dir, Options{}).Append(Record{Event: Start, Machine: machine, Workspace: "/src", Command: command}))
	}
	for _, entry := range drain(t, NewReader(dir)) {
		lines = append(lines, string(syslogMessage(entry)))
	}
	return lines
}

func TestCollectedFiles(t *testing.T) {
	a, b, again, long := sentBy(t, "a", "make"), sentBy(t, "b", "make"), sentBy(t, "a", "ls"), sentBy(t, "c", strings.Repeat("x", 20_000))
	for name, c := range map[string]struct {
		lines   []string
		logs    int
		problem string
	}{
		"two machines, among other lines": {lines: slices.Concat(a[:2], b, []string{"sshd[1]: {\"v\":9}\n"}, a[2:]), logs: 2},
		"repeated and out of order":       {lines: slices.Concat(a[3:], a), logs: 1},
		"a file that starts late":         {lines: a[2:], logs: 1},
		"a log that began again":          {lines: slices.Concat(a, again), logs: 1},
		"records cut to fit":              {lines: long, logs: 1},
		"a gap":                           {slices.Concat(a[:1], b, a[3:]), 2, "f:7: records 2 to 3 are missing"},
		"a gap in a log that began again": {slices.Concat(a, again[:2], again[3:]), 1, "f:8: the record before record 4 is missing"},
		"an edit":                         {slices.Concat(a[:2], []string{strings.Replace(a[2], "make", "true", 1)}, a[3:]), 1, "f:3: record 3 was edited"},
		"a replacement":                   {slices.Concat(a[:2], again[2:3], a[3:]), 1, "missing, or was replaced"},
		"a line cut short":                {slices.Concat(a[:4], []string{a[4][:80]}), 1, "f:5: not a record"},
	} {
		var collection Collection
		must(t, collection.Add("f", strings.NewReader(strings.Join(c.lines, ""))))
		logs, problems := collection.Verify()
		if got := strings.Join(problems, "\n"); len(logs) != c.logs || !strings.Contains(got, c.problem) || c.problem == "" && got != "" {
			t.Errorf("%s: %d logs, problems %q", name, len(logs), problems)
		}
	}
}
