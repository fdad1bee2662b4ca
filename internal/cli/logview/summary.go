package logview

import (
	"cmp"
	"slices"
	"strings"

	"gsh/audit"
)

// Refusal is one kind of refusal, with how often it happened.
type Refusal struct {
	Count int
	// Latest is its most recent case.
	Latest *Item
}

// Offence returns the text that was refused.
func (r Refusal) Offence() string {
	return cmp.Or(r.Latest.Host, r.Latest.Path, r.Latest.Part, r.Latest.Command)
}

// Refusals groups the refused items by rule and by host, path, or program and
// subcommand. The most frequent come first.
func Refusals(items []*Item) []Refusal {
	var groups []Refusal
	index := map[string]int{}
	for _, item := range items {
		if !item.Refused() || item.Detail || item.Event == audit.Approval {
			continue
		}
		words := strings.Fields(Refusal{Latest: item}.Offence())
		key := item.Rule + "\x00" + strings.Join(words[:min(len(words), 2)], " ")
		i, seen := index[key]
		if !seen {
			i, index[key], groups = len(groups), len(groups), append(groups, Refusal{})
		}
		groups[i] = Refusal{groups[i].Count + 1, item}
	}
	slices.SortStableFunc(groups, func(a, b Refusal) int { return b.Count - a.Count })
	return groups
}
