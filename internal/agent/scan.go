package agent

import (
	"strings"

	"gsh/internal/parse"
)

// scanner reads the fixed shapes of a wrapper. After a mismatch every read fails.
type scanner struct {
	rest   string
	failed bool
}

// skip reads text if it comes next.
func (s *scanner) skip(text string) bool {
	rest, ok := strings.CutPrefix(s.rest, text)
	if ok && !s.failed {
		s.rest = rest
	}
	return ok && !s.failed
}

// expect reads the texts, which must come next.
func (s *scanner) expect(texts ...string) {
	for _, text := range texts {
		s.failed = !s.skip(text)
	}
}

func (s *scanner) done() bool { return !s.failed && s.rest == "" }

// name reads a variable's name.
func (s *scanner) name() string {
	n := 0
	for n < len(s.rest) && parse.IsNameByte(s.rest[n]) {
		n++
	}
	name := s.rest[:n]
	s.rest, s.failed = s.rest[n:], s.failed || n == 0
	return name
}

// word reads a shell word that has no expansion in it, and returns its value.
func (s *scanner) word() string {
	var value strings.Builder
	start := len(s.rest)
	for s.rest != "" && !s.failed {
		switch c := s.rest[0]; {
		case c == '\'':
			quoted, rest, closed := strings.Cut(s.rest[1:], "'")
			value.WriteString(quoted)
			s.rest, s.failed = rest, !closed
		case c == '"':
			s.rest = s.rest[1:]
			s.doubleQuoted(&value)
		case c == '\\' && len(s.rest) > 1 && s.rest[1] != '\n':
			value.WriteByte(s.rest[1])
			s.rest = s.rest[2:]
		case isPlainByte(c):
			value.WriteByte(c)
			s.rest = s.rest[1:]
		default:
			s.failed = len(s.rest) == start
			return value.String()
		}
	}
	s.failed = s.failed || len(s.rest) == start
	return value.String()
}

func (s *scanner) doubleQuoted(value *strings.Builder) {
	for !s.failed {
		at := strings.IndexAny(s.rest, "\"\\$`")
		if s.failed = at < 0; s.failed {
			return
		}
		value.WriteString(s.rest[:at])
		s.rest = s.rest[at:]
		switch {
		case s.skip(`"`):
			return
		case s.rest[0] != '\\' || len(s.rest) < 2 || s.rest[1] == '\n':
			s.failed = true
		case strings.IndexByte("\"\\$`", s.rest[1]) >= 0:
			value.WriteByte(s.rest[1])
			s.rest = s.rest[2:]
		default:
			value.WriteByte('\\')
			s.rest = s.rest[1:]
		}
	}
}

func isPlainByte(c byte) bool {
	return parse.IsNameByte(c) || c >= 0x80 || strings.IndexByte("/.-+,:@%=", c) >= 0
}

// Quote returns text as one shell word. It uses no backslash, because Codex
// matches its rules only against words made of plain quoted strings.
func Quote(text string) string {
	plain := text != ""
	for i := 0; i < len(text) && plain; i++ {
		plain = isPlainByte(text[i]) && text[i] != '=' && text[i] < 0x80
	}
	if plain {
		return text
	}
	return singleQuoted(text)
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'" }
