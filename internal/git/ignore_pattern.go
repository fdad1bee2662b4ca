package git

import (
	"strings"

	"gsh/internal/parse/pattern"
)

// ignorePattern is one line of an ignore file, split at its slashes.
type ignorePattern struct {
	parts   []string
	negated bool
}

func parseIgnores(text string) []ignorePattern {
	var patterns []ignorePattern
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if trimmed := strings.TrimRight(line, " "); strings.HasSuffix(trimmed, `\`) && trimmed != line {
			line = trimmed + " "
		} else {
			line = trimmed
		}
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, negated := strings.CutPrefix(line, "!")
		// A trailing slash limits a pattern to folders, and only those are asked about.
		if line = strings.TrimSuffix(line, "/"); line == "" {
			continue
		}
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		line = strings.TrimPrefix(line, "/")
		patterns = append(patterns, ignorePattern{strings.Split(line, "/"), negated})
	}
	return patterns
}

// lastMatch returns what the last pattern that matches the folder says.
func lastMatch(patterns []ignorePattern, folder []string) (ignored, decided bool) {
	for i := len(patterns) - 1; i >= 0; i-- {
		if matches(patterns[i].parts, folder) {
			return !patterns[i].negated, true
		}
	}
	return false, false
}

// matches goes back only to the latest **, so no pattern takes exponential time.
func matches(parts, names []string) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(names) {
		switch {
		case p < len(parts) && parts[p] == "**":
			if p == len(parts)-1 {
				return true
			}
			star, resume = p, n
			p++
		case p < len(parts) && pattern.Compile(parts[p], pattern.Bytes).Match(names[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	return p == len(parts)
}
