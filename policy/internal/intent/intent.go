// Package intent reads what a command asks of a service from its words alone.
// Tools differ in their nouns but share their verbs, so this holds for tools
// that no rule names.
package intent

import (
	"slices"

	"gsh/policy/internal/argv"
)

// Effect is what an action does to a service.
type Effect int

// The effects. Those from Changes on cannot simply be taken back.
const (
	Unclear  Effect = iota
	Reads           // changes nothing
	Adds            // everyday writing
	Changes         // replaces what was there
	Merges          // lands a branch
	Disrupts        // stops, cancels, resets or rolls back
	Removes
)

// Action is a verb, and what it is done to.
type Action struct {
	Effect Effect
	Verb   string
	// Nouns run from the general to the particular.
	Nouns []string
	// Depth counts the subcommand's words, up to the verb's.
	Depth int
	// ByFlag is set when the verb is a flag, as in --delete.
	ByFlag bool
	// verbFirst is set when the nouns are only the word after the verb, which may be any name.
	verbFirst bool
	// inOneWord is set for a noun and a verb joined by a colon, as in config:set.
	inOneWord bool
}

// weighed corrects an effect by what it is done to.
func (a Action) weighed() Action {
	switch object := a.object(); {
	case a.Verb == "create" && isA(object, costly):
		a.Effect = Disrupts
	case a.Effect == Removes && isA(object, minor),
		a.Effect == Disrupts && isA(object, everyday) && argv.In(a.Verb, "close dismiss archive unsubscribe unassign unpin revert"),
		argv.In(a.Verb+"+"+object, "stop+query cancel+query off+maintenance"),
		a.Effect == Changes && (isA(object, everyday) && !a.hasNoun("secret password") || a.hasNoun("pr mr issue")),
		a.Verb == "put" && len(a.Nouns) == 0, // an upload
		a.Effect == Changes && argv.In(a.Verb, loading) && (!a.IsOnSettings() || a.verbFirst):
		a.Effect = Adds
	}
	return a
}

// object returns the most particular noun.
func (a Action) object() string {
	last := len(a.Nouns) - 1
	if argv.In(argv.At(a.Nouns, last), "value values version versions") {
		last--
	}
	return argv.At(a.Nouns, last)
}

func (a Action) hasNoun(list string) bool {
	return slices.ContainsFunc(a.Nouns, func(noun string) bool { return isA(noun, list) })
}

// IsOnSettings reports whether the action is on a secret or a setting.
func (a Action) IsOnSettings() bool { return a.hasNoun(settings) }

// IsOnTool reports whether the action only arranges the tool itself, as "config set" does.
func (a Action) IsOnTool() bool {
	switch {
	case len(a.Nouns) == 0:
		return argv.In(a.Verb, "update set edit")
	case !isA(a.Nouns[0], ownParts), a.inOneWord && a.Nouns[0] == "config": // config:set is the hosted app's
		return false
	case a.Nouns[0] == "account":
		return a.Verb == "set" && len(a.Nouns) == 1
	case a.Effect == Changes:
		return len(a.Nouns) == 1 || !a.hasNoun(secrets)
	}
	return len(a.Nouns) == 1 && (argv.In(a.Verb, "unset uninstall remove reset") || argv.In(a.Verb, halting) || isA(a.Nouns[0], "cache") && a.Verb == "prune")
}

// MayBeLocal tells "acme stop" and "acme restart web", which most often mean
// the tool's own processes, from "acme servers stop web".
func (a Action) MayBeLocal() bool {
	if len(a.Nouns) == 0 {
		return argv.In(a.Verb, halting)
	}
	return a.verbFirst && argv.In(a.Verb, tidying) && !a.hasNoun(stores)
}

// MayOverwrite reports whether --force could make the action replace something.
func (a Action) MayOverwrite() bool {
	const building = "compile index format fmt setup refresh fix render" // where it only does the work again
	return a.Effect == Unclear && !a.hasNoun(building) || argv.In(a.Verb, loading+" transfer")
}

// Shows returns the kind of secret that the action prints, or "".
func (a Action) Shows() string {
	if object := a.object(); a.Effect == Reads && argv.In(a.Verb, showing) && isA(object, secrets) && !a.hasNoun("random") {
		return object
	}
	return ""
}

// OfProgram returns the removal that a program's own name announces, as kafka-delete-records does.
func OfProgram(name string) Action {
	action := named(name)
	if action.Effect != Removes && !argv.In(action.Verb, resetting) || action.inOneWord || argv.In(name, removing+" "+resetting) {
		return Action{}
	}
	return Action{Effect: action.Effect, Verb: name}
}

// OfMethod returns the removal that a library's method announces, as delete_bucket does.
// It leaves out those that any list or map has, such as remove.
func OfMethod(name string) Action {
	action := named(name)
	removes := action.Effect == Removes || argv.In(action.Verb, "clear empty")
	if removes && (isA(action.object(), stores) && action.object() != "data" || argv.In(name, "flushall flushdb flushAll flushDb")) {
		return Action{Effect: Removes, Verb: name}
	}
	return Action{}
}

// Alters reports whether any of words, even a flag, names a change. It is for
// commands whose operand is so precious that the verb's place does not matter.
func Alters(words []string) bool {
	var tokens []string
	for _, word := range words {
		if argv.IsFlag(word) || isName(word) {
			tokens = append(tokens, Tokens(word)...)
		}
	}
	return slices.ContainsFunc(tokens, func(token string) bool {
		return effectOf(token) >= Changes || argv.Like(token, "set* add create format grow shrink extend reduce fail")
	})
}
