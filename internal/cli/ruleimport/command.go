package ruleimport

import (
	"slices"
	"strings"
	"unicode"

	"gsh/policy"
)

// command converts a pattern over a command's text, in which * stands for
// anything, into a rule on a program, its leading words and at most one flag.
func (im *importer) command(source, tool string, action policy.Verdict, pattern string) {
	if body, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = body + " *"
	}
	if strings.ContainsAny(pattern, "|&;<>()$`'\"\\\n") {
		im.drop(source, "a rule names one program and its words, not shell syntax")
		return
	}
	words := strings.Fields(pattern)
	open := words[len(words)-1] == "*"
	n := slices.IndexFunc(words, func(word string) bool { return word[0] == '-' || strings.Contains(word, "*") })
	if n < 0 {
		n = len(words)
	}
	leading, rest := words[:n:n], slices.DeleteFunc(slices.Clone(words[n:]), func(word string) bool { return word == "*" })
	rule, note := policy.Rule{Action: action}, ""
	switch {
	case len(rest) == 0:
	case len(rest) > 1:
		im.drop(source, "a rule matches leading words and one flag, and this needs more")
		return
	case isFlag(strings.Trim(rest[0], "*")):
		rule.Flags = []string{strings.Trim(rest[0], "*")}
		if rest[0] != rule.Flags[0] {
			note = "now matches only the flag " + rule.Flags[0] + " itself"
		}
	case rest[0] == words[n] && strings.Index(rest[0], "*") == len(rest[0])-1 && rest[0][0] != '-':
		leading = append(leading, strings.TrimSuffix(rest[0], "*"))
		note = "now matches only the whole word " + leading[n]
	default:
		im.drop(source, "a rule has no wildcard inside a command")
		return
	}
	if len(leading) == 0 || strings.Contains(leading[0], "=") {
		im.drop(source, "a rule starts with a program's name")
		return
	}
	rule.Command = []string{strings.Join(leading, " ")}
	rule.ID = slug(action.String() + " " + rule.Command[0] + " " + strings.Join(rule.Flags, ""))
	rule.Match = []string{strings.Join(slices.Concat(leading, rule.Flags), " ")}
	if action != policy.Allow {
		rule.Reason = "the user's " + tool + " settings " + map[policy.Verdict]string{policy.Ask: "ask before it", policy.Deny: "deny it"}[action]
	}
	if i := slices.IndexFunc(im.rules, func(other policy.Rule) bool { return covers(other, rule) }); i >= 0 {
		if im.rules[i].Action != action {
			im.drop(source, "it never applied, because "+im.rules[i].ID+" comes first")
		}
		return
	}
	if !open && note == "" {
		note = "now also matches with more arguments"
	}
	if note != "" {
		im.change(source, note)
	}
	im.rules = append(im.rules, rule)
}

// covers reports whether a rule that is at least as strict already matches all
// that next does. Left in, a narrower allow would beat an ask.
func covers(earlier, next policy.Rule) bool {
	return earlier.Action <= next.Action && strings.HasPrefix(next.Command[0]+" ", earlier.Command[0]+" ") &&
		(len(earlier.Flags) == 0 || slices.Equal(earlier.Flags, next.Flags))
}

func isFlag(word string) bool {
	return strings.HasPrefix(word, "-") && strings.Trim(word, "-") != "" && !strings.ContainsAny(word, "*=")
}

func slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}
