package approval

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gsh/internal/sys/safetext"
)

// Dialog turns a person's keys into an answer to one request.
type Dialog struct {
	Entry *Entry
	// saying is set while the person types a sentence for the agent.
	saying   bool
	sentence string
}

// Choice is a person's answer. Its Scope is empty for a no.
type Choice struct {
	Scope Scope
	Say   string
}

// Keys that end a dialog or its sentence.
const (
	Interrupt = "\x03"
	EndOfFile = "\x04"
	escape    = "\x1b"
)

// Saying reports whether keys are going into a sentence.
func (d *Dialog) Saying() bool { return d.saying }

// Question returns the line that offers the keys, or the sentence so far.
func (d *Dialog) Question() string {
	if d.saying {
		return "No. Tell the agent (Enter sends, Esc goes back): " + safetext.Line(d.sentence)
	}
	scopes := d.Entry.Scopes()
	keys := "[y]es once  [s]ession  "
	if d.Entry.PlainScope() == Session {
		if keys = "[y]es for the session  "; slices.Contains(scopes, Once) {
			keys += "[o]nce  "
		}
	}
	if slices.Contains(scopes, Project) {
		keys += "[p]roject  "
	}
	if slices.Contains(scopes, Always) {
		keys += "[a]lways  "
	}
	return keys + "[n]o  [m]essage"
}

// Press takes what the terminal delivered in one read. A paste or an arrow key
// answers nothing, whatever letters it holds.
func (d *Dialog) Press(input string) (choice Choice, done bool) {
	if d.saying {
		return d.typeSentence(input)
	}
	switch scopes := d.Entry.Scopes(); strings.ToLower(strings.TrimRight(input, "\r\n")) {
	case "y", "yes":
		return Choice{Scope: d.Entry.PlainScope()}, true
	case "o":
		return Choice{Scope: Once}, slices.Contains(scopes, Once)
	case "p":
		return Choice{Scope: Project}, slices.Contains(scopes, Project)
	case "s":
		return Choice{Scope: Session}, true
	case "a":
		return Choice{Scope: Always}, slices.Contains(scopes, Always)
	case "n", "no":
		return Choice{}, true
	case "m":
		d.saying = true
	}
	return Choice{}, false
}

func (d *Dialog) typeSentence(input string) (Choice, bool) {
	const maxSentence = 1000
	if strings.HasPrefix(input, escape) {
		d.saying = input != escape
		return Choice{}, false
	}
	for _, key := range input {
		switch {
		case key == '\n' || key == '\r':
			return Choice{Say: d.sentence}, true
		case key == '\x7f' || key == '\b':
			_, size := utf8.DecodeLastRuneInString(d.sentence)
			d.sentence = d.sentence[:len(d.sentence)-size]
		case key == '\x15':
			d.sentence = ""
		case unicode.IsPrint(key) && len(d.sentence) < maxSentence:
			d.sentence += string(key)
		}
	}
	return Choice{}, false
}

// Decide records a choice.
func (s *Store) Decide(id string, choice Choice, by string) (*Entry, error) {
	if choice.Scope == "" {
		return s.Reject(id, choice.Say, by)
	}
	return s.Approve(id, choice.Scope, by)
}
