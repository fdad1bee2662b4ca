package policy

import (
	"slices"
	"testing"

	"gsh/policy/internal/packs"
)

// The rule that a lasting yes adds must answer the question that was asked.
func TestAlwaysAnswersItsQuestion(t *testing.T) {
	p, checked := shared.networked(), 0
	for _, pack := range packs.All {
		for _, rule := range pack.Rules {
			for _, source := range rule.Match {
				for _, asked := range shared.judge(t, p, source).Commands {
					if asked.Verdict != Ask || asked.Always.Action != Allow {
						continue
					}
					checked++
					settings := p.settings
					settings.Rules = append(slices.Clip(settings.Rules), asked.Always)
					asksAgain := func(f Finding) bool { return f.Key == asked.Key && f.Verdict != Allow }
					if slices.ContainsFunc(shared.judge(t, New(settings, Place(p.place)), source).Commands, asksAgain) {
						t.Errorf("%s: the rule %+v does not answer %s", source, asked.Always, asked.Rule)
					}
				}
			}
		}
	}
	if checked < len(packs.All) {
		t.Errorf("only %d rules were checked", checked)
	}
}
