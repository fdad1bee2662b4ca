package inline

import "strings"

// Name is an identifier in code, or the text of a string.
type Name struct {
	Text string
	// Called is set when a parenthesis follows, and IsMethod when a dot comes first.
	Called, IsMethod, Quoted bool
}

const identifierLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// Names lists the identifiers and the strings in code, without its comments.
func Names(program, code string) []Name {
	var names []Name
	comment := commentMark(program)
	for rest := code; rest != ""; {
		length := len(rest) - len(strings.TrimLeft(rest, identifierLetters))
		switch {
		case strings.HasPrefix(rest, comment):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.ContainsRune("'\"`", rune(rest[0])):
			var text string
			text, rest = literal(rest)
			names = append(names, Name{Text: text, Quoted: true})
		case length > 0:
			names = append(names, Name{
				Text: rest[:length], Called: strings.HasPrefix(rest[length:], "("), IsMethod: strings.HasSuffix(code[:len(code)-len(rest)], "."),
			})
			rest = rest[length:]
		default:
			rest = rest[1:]
		}
	}
	return names
}
