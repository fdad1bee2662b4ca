package completions

import (
	"fmt"
	"os/user"
	"strings"
	"unicode"
	"unicode/utf8"
)

// position is what the text before the cursor says about it. That text is
// seldom valid yet, so it is scanned rather than parsed.
type position struct {
	// words are the current command's finished words.
	words []string
	word  word
	// quote is the quotation mark that is open, or 0.
	quote byte
	// escaping is set after a backslash.
	escaping              bool
	redirected, inComment bool
}

// word is a word without its quoting.
type word struct {
	text string
	// marks has a byte for each of text's: how it was quoted.
	marks   string
	started bool
	// valueAt is where the value starts in NAME=value or --option=value.
	valueAt int
}

const (
	bare    = "b"
	doubled = "d"
	literal = "l"
)

func (w *word) add(c byte, mark string) {
	w.text, w.marks, w.started = w.text+string([]byte{c}), w.marks+mark, true
}

func (w word) value() word { return word{text: w.text[w.valueAt:], marks: w.marks[w.valueAt:]} }

// longestWord keeps the scan of a pasted blob linear. No path is longer.
const longestWord = 4096

func scan(line string) position {
	var at position
	// outer holds the commands around open parentheses and backquotes.
	var outer []position
	inBackquotes := false
	enter := func() { outer, at = append(outer, at), position{} }
	leave := func() {
		if at = (position{}); len(outer) > 0 {
			at, outer = outer[len(outer)-1], outer[:len(outer)-1]
		}
	}
	for i := 0; i < len(line); i++ {
		if len(at.word.text) > longestWord {
			at.word = word{started: true}
		}
		switch c := line[i]; {
		case at.inComment:
			if c == '\n' {
				at = position{}
			}
		case at.escaping:
			if at.escaping = false; c != '\n' {
				at.word.add(c, literal)
			}
		case at.quote != 0 && c == at.quote:
			at.quote = 0
		case at.quote == '\'':
			at.word.add(c, literal)
		case c == '\\' && (at.quote == 0 || i+1 == len(line) || strings.IndexByte("$`\"\\\n", line[i+1]) >= 0):
			at.escaping = true
		case c == '`':
			if inBackquotes = !inBackquotes; inBackquotes {
				enter()
			} else {
				leave()
			}
		case c == '(' && (at.quote == 0 || line[i-1] == '$'):
			enter()
		case at.quote == '"':
			at.word.add(c, doubled)
		case c == ')':
			leave()
		default:
			at.unquoted(c, line[:i])
		}
	}
	return at
}

func (at *position) unquoted(c byte, before string) {
	switch c {
	case '\'', '"':
		at.quote, at.word.started = c, true
	case ' ', '\t':
		at.endWord()
	case '<', '>':
		if strings.Trim(at.word.text, "0123456789") == "" {
			at.word = word{}
		}
		at.endWord()
		at.redirected = true
	case ';', '|', '&', '\n':
		if !strings.HasSuffix(before, ">") && !strings.HasSuffix(before, "<") {
			*at = position{}
		}
	default:
		at.inComment = c == '#' && !at.word.started
		at.word.add(c, bare)
		if c == '=' && at.word.valueAt == 0 || c == ':' && at.word.valueAt > 0 {
			at.word.valueAt = len(at.word.text)
		}
	}
}

func (at *position) endWord() {
	if !at.word.started {
		return
	}
	if !at.redirected {
		at.words = append(at.words, at.word.text)
	}
	at.word, at.redirected = word{}, false
}

// command returns the finished words from the command's name on, past the
// keywords and wrappers that take a command.
func (at position) command() []string {
	words := at.words
	for wrapped := false; len(words) > 0; words = words[1:] {
		switch first := words[0]; first {
		case "if", "then", "else", "elif", "while", "until", "do", "!", "{":
		case "time", "command", "builtin", "exec", "env", "sudo", "nice", "nohup", "timeout", "xargs", "watch":
			wrapped = true
		default:
			if first == "gsh" && len(words) > 1 && (words[1] == "check" || words[1] == "preview") && !strings.HasPrefix(at.word.text, "-") {
				words, wrapped = words[1:], true
			} else if !strings.Contains(first, "=") && (!wrapped || strings.IndexAny(first, "-0123456789") != 0) {
				return words
			}
		}
	}
	return nil
}

// variable returns the part of a variable's name that ends at the cursor.
func (at position) variable() (name string, braced, ok bool) {
	w := at.word
	dollar := strings.LastIndexByte(w.text, '$')
	if dollar < 0 || strings.Contains(w.marks[dollar:], literal) {
		return "", false, false
	}
	name, braced = strings.CutPrefix(w.text[dollar+1:], "{")
	return name, braced, nameLength(name) == len(name)
}

func nameLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	}))
}

// expand replaces a leading tilde and plain variables.
func (w word) expand(shell Shell) string {
	var out strings.Builder
	i := 0
	if name, _, found := strings.Cut(w.text, "/"); found && strings.HasPrefix(name, "~") && w.marks[:1] == bare {
		out.WriteString(homeOf(name[1:], shell))
		i = len(name)
	}
	for ; i < len(w.text); i++ {
		rest, braced := strings.CutPrefix(w.text[i+1:], "{")
		length := nameLength(rest)
		if w.text[i] != '$' || w.marks[i:i+1] == literal || length == 0 || braced && !strings.HasPrefix(rest[length:], "}") {
			out.WriteByte(w.text[i])
			continue
		}
		value, _ := shell.Lookup(rest[:length])
		out.WriteString(value)
		if i += length; braced {
			i += len("{}")
		}
	}
	return out.String()
}

func homeOf(name string, shell Shell) string {
	if name == "" {
		home, _ := shell.Lookup("HOME")
		return home
	}
	if account, err := user.Lookup(name); err == nil {
		return account.HomeDir
	}
	return "~" + name
}

// escape quotes text so that it stands for itself at the cursor.
func (at position) escape(text string) string {
	var out strings.Builder
	outside := func(quoted string) {
		if at.quote != 0 {
			quoted = string(at.quote) + quoted + string(at.quote)
		}
		out.WriteString(quoted)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1, !unicode.IsPrint(r):
			size = 1
			outside(fmt.Sprintf(`$'\x%02x'`, text[0]))
		case at.escaping && out.Len() == 0:
			out.WriteRune(r)
		case at.quote == '\'' && r == '\'', at.quote == '"' && r == '!':
			outside(`\` + string(r))
		case at.quote == '"' && strings.ContainsRune("$`\"\\", r), at.quote == 0 && strings.ContainsRune(" !\"#$&'()*;<>?[\\]^`{|}~", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}
