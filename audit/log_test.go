package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func open(t testing.TB, dir string, options Options) *Log {
	t.Helper()
	log, err := Open(dir, options)
	must(t, err)
	return log
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fill(t *testing.T, log *Log, n int) {
	t.Helper()
	for i := range n {
		must(t, log.Append(Record{Event: Start, Command: "echo " + strconv.Itoa(i), User: "u", Machine: "m"}))
	}
}

func drain(t *testing.T, reader *Reader) (entries []Entry) {
	t.Helper()
	for entry, err := range reader.Entries() {
		must(t, err)
		entries = append(entries, entry)
	}
	return entries
}

func verified(t *testing.T, dir string) Report {
	t.Helper()
	report, err := Verify(dir)
	if err != nil || len(report.Problems) > 0 {
		t.Fatalf("verify: %v %q", err, report.Problems)
	}
	return report
}

func TestEveryFieldComesBack(t *testing.T) {
	status := 0
	want := Record{Time: time.UnixMilli(1e12 + 7).UTC(), Status: &status, Duration: 1234 * time.Microsecond, Count: 3}
	for field, value := range reflect.ValueOf(&want).Elem().Fields() {
		if value.Kind() == reflect.String {
			value.SetString(field.Name + " \"é\\\n\x00\x1b[2J\u202e\U000e0001😀" + seqKey + "9")
		}
	}
	dir := filepath.Join(t.TempDir(), "new")
	must(t, open(t, dir, Options{}).Append(want))
	got := drain(t, NewReader(dir))[0]
	if !reflect.DeepEqual(got.Record, want) || got.Seq != 1 || bytes.ContainsAny(got.Line, "\x1b\u202e") {
		t.Errorf("got %+v\nfrom %s", got.Record, got.Line)
	}
	verified(t, dir)
	for path, mode := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, logName): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s: %v %v", path, info.Mode(), err)
		}
	}
}

func TestHugeCommandKeepsBothEnds(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir, Options{MaxSize: 1024}).Append(Record{Event: Start, Command: "first \xff" + strings.Repeat("é", 5<<20) + " last"}))
	got := drain(t, NewReader(dir))[0]
	if !strings.HasPrefix(got.Command, `first \xffé`) || !strings.HasSuffix(got.Command, "é last") || !strings.Contains(got.Command, "é[... 10354702 bytes left out ...]é") {
		t.Errorf("got %d bytes: %.20q, %q", len(got.Command), got.Command, got.Command[maxField/2-10:maxField/2+50])
	}
}

func TestRotationKeepsTheNewestBackups(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "audit-copy.jsonl"), nil, 0o600))
	fill(t, open(t, dir, Options{MaxSize: 1024, Backups: 3}), 100)
	if report := verified(t, dir); report.Files != 4 {
		t.Errorf("%+v", report)
	}
	entries := drain(t, NewReader(dir))
	if last := entries[len(entries)-1]; last.Command != "echo 99" || entries[0].Seq != int64(101-len(entries)) {
		t.Errorf("%d entries, from %d to %q", len(entries), entries[0].Seq, last.Command)
	}
	_, err := os.Stat(filepath.Join(dir, "audit-copy.jsonl"))
	must(t, err)

	fill(t, open(t, dir, Options{MaxSize: 1024}), 10)
	if report := verified(t, dir); report.Files != 1 {
		t.Errorf("with no backups: %+v", report)
	}
}

func TestReaderFollows(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	reader := NewReader(dir)
	expect := func(n int) {
		t.Helper()
		if got := drain(t, reader); len(got) != n {
			t.Fatalf("got %d records, want %d", len(got), n)
		}
	}
	expect(0)
	log := open(t, dir, Options{MaxSize: 1024, Backups: 50})
	for _, n := range []int{1, 0, 2, 30, 0, 5} {
		fill(t, log, n)
		expect(n)
	}
	fill(t, log, 9)
	must(t, reader.Skip())
	fill(t, log, 7)
	expect(7)
	must(t, os.RemoveAll(dir))
	fill(t, log, 2)
	expect(2)
}

// editLines rewrites a file as an editor would.
func editLines(t *testing.T, path string, edit func([]string) []string) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(strings.Join(edit(slices.Collect(strings.Lines(string(content)))), "")), 0o600))
}

func TestVerifyFindsTampering(t *testing.T) {
	reword := func(i int) func([]string) []string {
		return func(l []string) []string {
			i = (i + len(l)) % len(l)
			l[i] = strings.Replace(l[i], "echo", "true", 1)
			return l
		}
	}
	resealed := func(i int) func([]string) []string {
		return func(l []string) []string {
			i = (i + len(l)) % len(l)
			before, _ := parseLink([]byte(l[i-1]))
			line, _ := seal(appendBody(nil, &Record{Time: time.Now(), Event: Start, Command: "true 00"}, maxField), 0, before)
			l[i] = string(line)
			return l
		}
	}
	const oldest, middle, current = 0, 1, 3
	for name, test := range map[string]struct {
		file int
		edit func([]string) []string // nil removes the file
		want string
	}{
		"edited":          {middle, reword(1), ":2: record 12 was edited"},
		"last edited":     {current, reword(-1), "record 24 was edited"},
		"resealed":        {middle, resealed(1), "replaced"},
		"last resealed":   {current, resealed(-1), "replaced"},
		"line removed":    {middle, func(l []string) []string { return slices.Delete(l, 2, 3) }, ":3: record 13 is missing"},
		"first removed":   {oldest, func(l []string) []string { return l[1:] }, ":1: record 6 is missing"},
		"tail cut":        {current, func(l []string) []string { return l[:2] }, "records 23 to 24 are missing"},
		"tail cut midway": {current, func(l []string) []string { return append(l[:3], l[3][:20]) }, "record 24 is missing"},
		"line added":      {middle, func(l []string) []string { return slices.Insert(l, 1, "{}\n") }, ":2: not a record"},
		"line repeated":   {middle, func(l []string) []string { return slices.Insert(l, 1, l[0]) }, "record 11 is repeated"},
		"oldest file":     {oldest, nil, "records 6 to 10 are missing"},
		"middle file":     {middle, nil, "records 11 to 15 are missing"},
		"current file":    {current, nil, "records 21 to 24 are missing"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			log := open(t, dir, Options{MaxSize: 1075, Backups: 3})
			fill(t, log, 24)
			files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
			if test.edit == nil {
				must(t, os.Remove(files[test.file]))
			} else {
				editLines(t, files[test.file], test.edit)
			}
			// Later calls must neither fail nor cover the tracks.
			for _, when := range []string{"at once", "after another call"} {
				report, err := Verify(dir)
				if err != nil || len(report.Problems) != 1 || !strings.Contains(report.Problems[0], test.want) {
					t.Errorf("%s: got %q, %v; want %q", when, report.Problems, err, test.want)
				}
				fill(t, open(t, dir, Options{}), 1)
			}
		})
	}
}

func TestRecoveryFromEveryPointOfAKill(t *testing.T) {
	dir := t.TempDir()
	log, path, headPath := open(t, dir, Options{}), filepath.Join(dir, logName), filepath.Join(dir, headName)
	fill(t, log, 1)
	oldHead, _ := os.ReadFile(headPath)
	before, _ := os.ReadFile(path)
	fill(t, log, 1)
	after, _ := os.ReadFile(path)
	for size := len(before) + 1; size <= len(after); size++ {
		must(t, errors.Join(os.WriteFile(headPath, oldHead, 0o600), os.WriteFile(path, after[:size], 0o600)))
		torn := size < len(after)-1
		if report := verified(t, dir); report.Torn != torn {
			t.Fatalf("cut at %d: %+v", size, report)
		}
		drain(t, NewReader(dir))
		fill(t, log, 1)
		verified(t, dir)
		if entries := drain(t, NewReader(dir)); len(entries) != 3 || (entries[1].Event == Repair) != torn {
			t.Fatalf("cut at %d: %+v", size, entries)
		}
	}
}

func TestLostHeadIsReportedAndRebuilt(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir, Options{MaxSize: 1024, Backups: 1})
	fill(t, log, 21)
	must(t, os.Remove(filepath.Join(dir, headName)))
	if report, _ := Verify(dir); len(report.Problems) != 1 {
		t.Errorf("%+v", report)
	}
	fill(t, log, 1)
	verified(t, dir)
	if entries := drain(t, NewReader(dir)); entries[len(entries)-2].Event != Repair {
		t.Error("no record of the repair")
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, logName), []byte(`{"v":2,"time":7}`+"\n"), 0o600))
	_, verifyErr := Verify(dir)
	var readErr error
	for _, readErr = range NewReader(dir).Entries() {
		break
	}
	must(t, os.WriteFile(filepath.Join(dir, headName), []byte(headMagic+"2 x\n"), 0o600))
	for _, err := range []error{verifyErr, readErr, open(t, dir, Options{}).Append(Record{Event: Start})} {
		if !errors.Is(err, ErrNewerFormat) {
			t.Errorf("got %v", err)
		}
	}
}

func TestUnwritableLogIsAnError(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, logName), nil, 0o400))
	if err := open(t, dir, Options{}).Append(Record{Event: Start}); err == nil || !strings.Contains(err.Error(), "not a writable file") {
		t.Errorf("got %v", err)
	}
}

func TestSyslogMessageFitsAndKeepsItsLink(t *testing.T) {
	entry := Entry{Record: Record{Event: Start, Verdict: "deny", Command: strings.Repeat("\x01", 50_000)}}
	entry.Line, _ = seal(appendBody(nil, &entry.Record, maxField), 0, link{seq: 6})
	prefix, line, _ := bytes.Cut(syslogMessage(entry), fmt.Appendf(nil, " gsh[%d]: ", os.Getpid()))
	if found, _ := parseLink(line); !bytes.HasPrefix(prefix, []byte("<36>")) || len(line) > maxMessage || !json.Valid(line) || found.seq != 7 {
		t.Errorf("got %s, %d bytes", prefix, len(line))
	}
}

func BenchmarkAppend(b *testing.B) {
	log := open(b, b.TempDir(), Options{MaxSize: 10 << 20, Backups: 3})
	for b.Loop() {
		must(b, log.Append(Record{Event: Start, Dir: "/src/project", Command: "go test ./... 2>&1 | tail -n 20", Verdict: "allow"}))
	}
}
