package logview

import (
	"slices"
	"strings"
	"testing"
	"time"

	"gsh/audit"
)

func end(call string, status int, verdict, rule string) audit.Record {
	return audit.Record{Event: audit.End, Call: call, Status: &status, Duration: 1500 * time.Millisecond, Verdict: verdict, Rule: rule, Reason: "why"}
}

func lines(items []*Item) (shown []string) {
	for _, item := range items {
		if !item.Detail {
			shown = append(shown, strings.Join(strings.Fields((&Format{}).Line(item))[2:], " "))
		}
	}
	return shown
}

func TestOneLineToACall(t *testing.T) {
	var feed Feed
	for _, record := range []audit.Record{
		{Event: audit.Prompt, Prompt: "tidy up"},
		{Event: audit.Start, Call: "a", Command: "make\n\x1b[2J", Verdict: "allow"},
		{Event: audit.Start, Call: "b", Command: "$x id", Verdict: "allow"},
		{Event: audit.File, Call: "a", Op: "write", Path: "out", Count: 2},
		{Event: audit.Approval, Call: "a", By: "me"},
		{Event: audit.Verdict, Call: "b", Command: "sudo id", Verdict: "deny", Rule: "privilege"},
		end("b", 126, "deny", "privilege"),
		{Event: audit.Blocked, Call: "a", Host: "example.com:443", Reason: "closed"},
		end("a", 0, "", ""),
		{Event: audit.Approval, Op: "reject", Verdict: "deny", Request: "k7f3", By: "me", Part: "deploy", Reason: "later"},
		{Event: audit.Start, Call: "c", Command: "head" + strings.Repeat("x", 396) + "middle" + strings.Repeat("x", 396) + "tail"},
	} {
		feed.Add(record)
	}
	items := feed.Take(0)
	want := []string{
		"prompt tidy up",
		`blocked 1.5s make\n\x1b[2J # exit 0; approved by me; 2 file changes`,
		"denied 1.5s $x id # why (rule privilege)",
		"blocked example.com:443 # closed",
		`rejected deploy # k7f3; by me; "later"`,
		"started head" + strings.Repeat("x", 196) + "[... 406 bytes left out ...]" + strings.Repeat("x", 196) + "tail",
	}
	if got := lines(items); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	refusals := Refusals(append(items, &Item{Record: audit.Record{Event: audit.Blocked, Host: "example.com:443"}}))
	if len(refusals) != 2 || refusals[0].Count != 2 || refusals[1].Count != 1 || refusals[1].Offence() != "sudo id" {
		t.Errorf("got %+v", refusals)
	}
}

func TestSlowCallIsShownTwice(t *testing.T) {
	var feed Feed
	feed.Add(audit.Record{Event: audit.Start, Call: "a", Command: "make"})
	if early := feed.Take(time.Hour); len(early) > 0 {
		t.Error("a call was not held back")
	}
	got := lines(feed.Take(0))
	feed.Add(end("a", 124, "", ""))
	if got = append(got, lines(feed.Take(time.Hour))...); !slices.Equal(got, []string{"started make", "timeout 1.5s make"}) {
		t.Errorf("got %q", got)
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "03-10 10:30", "2 days ago": "03-08 12:00", "Yesterday": "03-09 00:00", "09:15": "03-10 09:15", "23:00": "03-09 23:00",
		"2026-03-01": "03-01 00:00", "2026-03-01 14:05": "03-01 14:05", "2026-03-01T14:05:00.5Z": "03-01 15:05",
		"10": "", "01/02/2026": "", "soon": "",
	} {
		at, err := ParseTime(text, now)
		if got := at.Format("01-02 15:04"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}
