package intent

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
)

// Grammar is what is known about the order of a tool's words.
type Grammar int

// The grammars.
const (
	Unknown      Grammar = iota
	Grouped              // groups lead to a verb, as in "gcloud run services set-iam-policy"
	ServiceFirst         // one group, whatever its name, and then the verb, as in "aws transfer list-users"
)

// maxDepth is the deepest that a verb lies in any known tool.
const maxDepth = 7

// Of returns the action that a program's arguments name.
func Of(args []string, grammar Grammar) Action {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	action := subcommand(args, grammar)
	switch {
	case argv.In(action.Verb, "scale resize") && slices.ContainsFunc(args, func(arg string) bool { return argv.Like(arg, "0 *=0") }):
		action.Effect, action.Verb = Disrupts, action.Verb+" to 0"
	case action.Verb == "restore" && slices.ContainsFunc(args, func(arg string) bool { return argv.Like(arg, "/* . ./* ../* --target*") }):
		action.Effect = Reads // into a folder here
	case action.Effect == Unclear, action.Effect == Changes, action.Effect == Disrupts, argv.In(action.Verb, loading):
		if flag := removingFlag(args); flag != "" {
			action.Effect, action.Verb, action.ByFlag = Removes, flag, true
		}
	}
	return action
}

func removingFlag(args []string) string {
	const flags = "--delete --delete-* -delete --destroy --purge --purge-* --prune --drop --wipe --remove -rm -rmr --truncate " +
		"--flush --forget --revoke --unregister --terminate --kill -kill --reset-offsets"
	for i, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		isOff := value == "false" || argv.At(args, i+1) == "false"
		if argv.IsFlag(arg) && argv.Like(name, flags) && !isOff && !argv.Like(name, "*protect* *-on-* *-days *-policy") {
			return name
		}
	}
	return ""
}

// subcommand finds the verb among the leading words. The words after it are only names.
func subcommand(args []string, grammar Grammar) Action {
	var found Action // a verb that may yet turn out to be a noun
	var nouns []string
	depth := 0
	for i, arg := range args {
		if depth == maxDepth || grammar == ServiceFirst && depth == 2 {
			break
		}
		if argv.IsFlag(arg) || isValue(args, i, depth) {
			continue
		}
		depth++
		action := inWord(arg)
		isGroup := grammar == ServiceFirst && depth == 1
		if action.Effect != Unclear && !isGroup && (found.Effect == Unclear || supersedes(action, args[i+1:], grammar)) {
			found, found.Depth = action, depth
			if found.Nouns = slices.Concat(nouns, action.Nouns); len(found.Nouns) == 0 && isName(argv.At(args, i+1)) {
				found.Nouns, found.verbFirst = Tokens(args[i+1]), true
			}
			if !mayBeNoun(action, nouns, argv.At(args, i+1)) {
				break
			}
		}
		if isName(arg) {
			nouns = append(nouns, Tokens(arg)...)
		}
	}
	if found.Effect == Unclear {
		return Action{Nouns: nouns, Depth: depth}
	}
	return found.weighed()
}

// isValue guesses whether a word belongs to the flag before it, after depth words of the subcommand.
func isValue(args []string, i, depth int) bool {
	const switches = "-v -q -y --verbose --quiet --debug --yes --force --json --insecure --no-* --non-interactive"
	const verbFlags = "-X --method --request --action --operation --op"
	if !argv.MayBeValue(args, i) || argv.Like(args[i-1], switches+" "+verbFlags) {
		return false
	}
	// Before the subcommand, "-m rm -r x" has a verb, and "--namespace delete get" has a name.
	leadsCommand := i+1 < len(args) && named(args[i+1]).Effect == Unclear
	return depth > 0 || !leadsCommand || effectOf(args[i]) == Unclear
}

// mayBeNoun reports whether a later word could be the real verb, as in "logs delete" and "record-set a list".
func mayBeNoun(action Action, before []string, next string) bool {
	switch {
	case action.inOneWord, action.Verb == "can": // as in "can-i delete"
		return false
	case action.Effect == Removes:
		return len(action.Nouns) > 0 && effectOf(next) == Reads
	case action.Verb == "run":
		return len(before) == 0 || argv.In(before[0], "alpha beta")
	}
	return len(action.Nouns) > 0 || argv.In(action.Verb, alsoNouns)
}

// supersedes tells the verb in "logs delete x" from the name in "logs delete-old" and "run clean".
func supersedes(action Action, following []string, grammar Grammar) bool {
	if action.Effect == Reads && len(action.Nouns) == 0 {
		return true
	}
	return (len(following) > 0 || grammar == Grouped) && (len(action.Nouns) == 0 || grammar == Grouped)
}

// inWord is named for any argument. Of a dotted one, such as vm.destroy or
// shop.Orders/DeleteOrder, only the end counts, and only if no file ends so.
func inWord(arg string) Action {
	if isName(arg) {
		return named(arg)
	}
	at := strings.LastIndexAny(arg, "./")
	end := arg[at+1:]
	const longestExtension = 3
	if at < 1 || len(end) <= longestExtension || !isName(end) || !isAlphanumeric(arg[0]) || arg[at] == '/' && !isUpper(end[0]) {
		return Action{}
	}
	if action := named(end); action.Effect == Removes && strings.Contains(arg, ".") && !strings.ContainsAny(arg, " :=") {
		return action
	}
	return Action{}
}

// named returns the action in one word, such as admin-delete-user, config:unset or DeleteInstance.
func named(word string) Action {
	tokens := Tokens(word)
	colon := strings.LastIndexByte(word, ':')
	at := func(i int) Action {
		return Action{Effect: effectOf(tokens[i]), Verb: tokens[i], Nouns: slices.Concat(tokens[:i], tokens[i+1:]), inOneWord: colon > 0}
	}
	if first := len(Tokens(word[:colon+1])); first < len(tokens) && effectOf(tokens[first]) != Unclear {
		// In log-delete and tag-remove the first word is the noun.
		if last := len(tokens) - 1; argv.In(tokens[first], alsoNouns) && argv.In(tokens[last], "delete remove destroy rm del") {
			return at(last)
		}
		return at(first)
	}
	for i, token := range tokens {
		effect, leads := effectOf(token), i == 1 && argv.In(tokens[0], neutral)
		// Inside a name, only a removal is sure to be a verb. Others are if they end it.
		if effect != Unclear && (leads || effect == Removes || i == len(tokens)-1 && (effect >= Changes || argv.In(token, "list get show"))) {
			return at(i)
		}
	}
	return Action{Nouns: tokens}
}
