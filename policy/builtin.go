package policy

import (
	"gsh/policy/internal/packs"
)

// Builtin describes a built-in rule.
type Builtin struct {
	Pack, ID string
	Action   Verdict
	Reason   string
}

// Builtins lists the built-in rules, pack by pack.
func Builtins() []Builtin {
	var all []Builtin
	for _, pack := range packs.All {
		for _, rule := range pack.Rules {
			b := Builtin{Pack: pack.Name, ID: rule.ID, Action: Ask, Reason: rule.Reason}
			if rule.Deny {
				b.Action = Deny
			}
			all = append(all, b)
		}
	}
	return all
}

// Fits reports whether a rule matches any command of a line, whatever the
// verdict that other rules would give.
func (p *Policy) Fits(rule Rule, line Line) (bool, error) {
	rule.Action = Deny
	decision, err := New(Settings{Rules: []Rule{rule}, NoBuiltins: true}, Place(p.place)).Line(line)
	return decision.Verdict == Deny, err
}
