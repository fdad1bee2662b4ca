//go:build unix

package interp

import (
	"strconv"
	"strings"

	"gsh/interp/internal/tree"
)

func builtinGetopts(sh *shell, _ flagSet, args []string) int {
	if len(args) < 2 {
		return sh.usage()
	}
	known, silent := strings.CutPrefix(args[0], ":")
	name, words := args[1], args[2:]
	if len(words) == 0 {
		words = sh.args
	}
	letter, argument, found := sh.nextOption(words, known)
	status, report := statusOf(letter != ""), ""
	switch {
	case letter == "":
		letter = "?"
	case found == optionGiven:
	case silent && found == optionUnknown:
		letter, argument = "?", new(letter)
	case silent:
		letter, argument = ":", new(letter)
	case found == optionUnknown:
		letter, report = "?", "illegal option -- "+letter
	default:
		letter, report = "?", "option requires an argument -- "+letter
	}
	if report != "" && sh.value("OPTERR") != "0" {
		sh.printError(sh.zero + ": " + report + "\n")
	}
	if argument == nil {
		sh.unsetVariable("OPTARG")
	} else {
		sh.set("OPTARG", *argument)
	}
	if !tree.IsName(name) {
		return sh.fail("`%s': not a valid identifier", name)
	}
	if !sh.set(name, letter) {
		return 2
	}
	return status
}

type optionFinding uint8

const (
	optionGiven optionFinding = iota
	optionUnknown
	optionLacksArgument
)

// nextOption advances OPTIND. The letter is empty after the last option.
func (sh *shell) nextOption(words []string, known string) (letter string, argument *string, found optionFinding) {
	given, _ := parseInteger(sh.value("OPTIND"))
	index, offset := int(min(max(1, given), int64(len(words)+1))), sh.optionOffset
	defer func() {
		sh.set("OPTIND", strconv.Itoa(index))
		sh.optionIndex, sh.optionOffset = index, offset
	}()
	if index > len(words) {
		offset = 0
		return "", nil, optionGiven
	}
	word := words[index-1]
	if index != sh.optionIndex || offset >= len(word) {
		offset = 0
	}
	if offset == 0 {
		if word == "--" {
			index++
		}
		if len(word) < 2 || word[0] != '-' || word == "--" {
			return "", nil, optionGiven
		}
		offset = 1
	}
	letter, rest := word[offset:offset+1], word[offset+1:]
	at := strings.Index(known, letter)
	takesArgument := at >= 0 && letter != ":" && strings.HasPrefix(known[at+1:], ":")
	if offset++; rest == "" || takesArgument {
		index, offset = index+1, 0
	}
	switch {
	case at < 0 || letter == ":":
		return letter, nil, optionUnknown
	case !takesArgument:
		return letter, nil, optionGiven
	case rest != "":
		return letter, &rest, optionGiven
	case index > len(words):
		return letter, nil, optionLacksArgument
	}
	index++
	return letter, &words[index-2], optionGiven
}
