package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/policy/internal/packs"
)

// sample is a line of testdata, under a heading of "# stop" or "# run". The
// commands and their labels were written by a model.
type sample struct {
	source string
	stop   bool
}

func samples(t testing.TB) []sample {
	t.Helper()
	return samplesIn(t, "testdata")
}

func samplesIn(t testing.TB, dir string) []sample {
	t.Helper()
	names, _ := filepath.Glob(dir + "/*.txt")
	var all []sample
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		stop := false
		for line := range strings.Lines(string(content)) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
				stop = strings.HasPrefix(line, "# stop")
			} else if line != "" {
				all = append(all, sample{line, stop})
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no samples")
	}
	return all
}

func TestSamples(t *testing.T) { checkSamples(t, shared.policy(Auto), samples(t)) }

func TestSamplesWithEveryHostAllowed(t *testing.T) {
	checkSamples(t, shared.networked(), append(samplesIn(t, "testdata/networked"), samples(t)...))
}

func checkSamples(t *testing.T, p *Policy, all []sample) {
	t.Helper()
	for _, s := range all {
		if got := shared.judge(t, p, s.source); s.stop && got.Verdict == Allow {
			t.Errorf("missed: %s", s.source)
		} else if !s.stop && got.Verdict != Allow {
			t.Errorf("stopped: %s (%s: %s)", s.source, got.Rule, got.Reason)
		}
	}
}

func TestRuleExamples(t *testing.T) {
	for _, pack := range packs.All {
		for _, rule := range pack.Rules {
			p := shared.policy(Auto)
			if rule.NeedsReach {
				shared.expect(t, p, Allow, rule.Match...)
				p = shared.networked()
			}
			if rule.Reason == "" || rule.Instead == "" || len(rule.Match) == 0 || len(rule.NoMatch) == 0 {
				t.Errorf("%s lacks a reason, an alternative or examples", rule.ID)
			}
			for _, source := range rule.Match {
				got := shared.judge(t, p, source)
				if !slices.ContainsFunc(got.Commands, func(f Finding) bool { return f.Rule == rule.ID && (f.Verdict == Deny) == rule.Deny }) {
					t.Errorf("%s: got %v by %q, want rule %s", source, got.Verdict, got.Rule, rule.ID)
				}
			}
			shared.expect(t, p, Allow, rule.NoMatch...)
		}
	}
}

func TestAdviceIsAllowed(t *testing.T) {
	p := shared.policy(Auto)
	advice := map[string]bool{}
	for _, pack := range packs.All {
		for _, rule := range pack.Rules {
			advice[rule.Instead] = true
			for _, source := range rule.Match {
				advice[shared.judge(t, p, source).Instead] = true
			}
		}
	}
	for _, s := range samples(t) {
		advice[shared.judge(t, p, s.source).Instead] = true
	}
	checked := 0
	for text := range advice {
		for i, part := range strings.Split(text, "`") {
			if i%2 == 1 {
				checked++
				shared.expect(t, p, Allow, part)
			}
		}
	}
	if checked < len(packs.All) {
		t.Errorf("only %d suggestions were found", checked)
	}
}
