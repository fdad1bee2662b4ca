// Package dotenv reads .env files, and tells their settings from their secrets.
package dotenv

import (
	"strings"

	"gsh/internal/sys/fsys"
)

// Entry is one assignment.
type Entry struct {
	Name string
	// Value has no quotes and no comment. Escapes and references stay as written.
	Value string

	quote    string
	exported bool
}

// Parse returns the assignments of a file, and skips whatever else it holds.
func Parse(content []byte) (entries []Entry) {
	for rest := string(fsys.NormalizeText(content)); rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		before, value, assigns := strings.Cut(line, "=")
		name, exported := strings.CutPrefix(strings.TrimSpace(before), "export ")
		if name = strings.TrimSpace(name); !assigns || !isName(name, strings.TrimSpace(value)) {
			rest = after
			continue
		}
		entry := Entry{Name: name, exported: exported}
		entry.Value, entry.quote, rest = cutValue(strings.TrimLeft(rest[len(before)+1:], " \t"))
		entries = append(entries, entry)
	}
	return entries
}

// isName is false for the last line of a stray base64 block, which also ends in "=".
func isName(name, value string) bool {
	const shortestBlock = 12
	if name == "" || name[0] <= '9' || strings.HasPrefix(value, "=") {
		return false
	}
	if value == "" && len(name) >= shortestBlock && name != strings.ToUpper(name) && !strings.ContainsAny(name, "_.-") {
		return false
	}
	return strings.Trim(name, upper+lower+digits+"_.-") == ""
}

// cutValue splits text after the value that it starts with, which may take several lines.
func cutValue(text string) (value, quote, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	switch line = strings.TrimSpace(line); {
	case line == "" || line[0] == '#':
		return "", "", rest
	case strings.ContainsRune("\"'`", rune(line[0])):
		quote, text = text[:1], text[1:]
		end := closingQuote(text, quote[0])
		_, rest, _ = strings.Cut(text[end:], "\n")
		return text[:end], quote, rest
	case strings.Contains(line, "-----BEGIN") && !strings.Contains(line, "-----END"):
		_, rest, _ = strings.Cut(rest, "-----END")
		_, rest, _ = strings.Cut(rest, "\n")
	case strings.HasSuffix(line, `\`):
		for strings.HasSuffix(line, `\`) {
			line, rest, _ = strings.Cut(rest, "\n")
		}
	default:
		value, _, _ = strings.Cut(line, " #")
		return strings.TrimSpace(value), "", rest
	}
	return strings.TrimSpace(text[:len(text)-len(rest)]), "", rest
}

// closingQuote returns the text's length when the quote is never closed.
func closingQuote(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		if text[i] == quote {
			return i
		} else if text[i] == '\\' && quote == '"' {
			i++
		}
	}
	return len(text)
}

// WithoutSecrets returns a file that has every name, the values of the settings
// alone, and no comments. It also returns the names whose values it left out.
func WithoutSecrets(content []byte) (text string, blanked []string) {
	var out strings.Builder
	for _, e := range Parse(content) {
		if e.exported {
			out.WriteString("export ")
		}
		out.WriteString(e.Name + "=")
		if e.IsSecret() {
			blanked = append(blanked, e.Name)
		} else {
			out.WriteString(e.quote + e.Value + e.quote)
		}
		out.WriteString("\n")
	}
	return out.String(), blanked
}

// HoldsOnlySettings reports whether a file has settings, and nothing else that
// could be a secret: not even in a comment.
func HoldsOnlySettings(path string) bool {
	content, _ := fsys.Read(path, fsys.SmallFile)
	settings := 0
	for line := range strings.Lines(string(fsys.NormalizeText(content))) {
		line, comment, _ := strings.Cut(strings.TrimSpace(line), "#")
		for i, part := range [...]string{line, strings.Trim(comment, "# ")} {
			switch entries := Parse([]byte(part)); {
			case len(entries) == 1 && !entries[0].IsSecret():
				settings++
			case part != "" && (i == 0 || len(entries) > 0 || !isPlain(part)):
				return false
			}
		}
	}
	return settings > 0
}
