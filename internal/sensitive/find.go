package sensitive

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gsh/internal/sys/fsys"
)

// maxSettings is the size past which a file is taken for data, and not for settings.
const maxSettings = 256 << 10

// Finding is a secret, and where it starts in a text.
type Finding struct {
	Value
	At int
}

// Inspect reads a file of settings, and finds its secrets.
func Inspect(path string) (text string, found []Finding) {
	content, err := fsys.Read(path, maxSettings)
	if err != nil {
		return "", nil
	}
	text, name := string(fsys.NormalizeText(content)), filepath.Base(path)
	isBinary := strings.ContainsRune(text, 0)
	if !isBinary {
		found = Find(text)
	}
	// A file named as a secret may hold nothing but that, or be a database of them.
	stem := strings.TrimPrefix(strings.TrimSuffix(name, filepath.Ext(name[1:])), ".")
	whole := strings.TrimSpace(text)
	isOneWord := len(whole) >= shortestKey && !strings.ContainsAny(whole, " \n{<") && isLiteral(whole)
	if len(found) == 0 && (isBinary || isOneWord) && (namesSecret(stem) || namesSecret(name) || namesSecret(strings.TrimSuffix(stem, "s")) || IsKeyFile(name)) {
		found = []Finding{{Value{name, whole}, strings.Index(text, whole)}}
	}
	return text, found
}

// Find returns, in order, the secrets in settings of any usual syntax: shell,
// INI, TOML, YAML, JSON, XML or netrc. It goes by the name that a value is
// given, and never by a value's shape, except for URLs' logins and private keys.
func Find(text string) (found []Finding) {
	add := func(name string, start, end int) {
		if last := len(found) - 1; last < 0 || found[last].At+len(found[last].Text) <= start {
			found = append(found, Finding{Value{name, text[start:end]}, start})
		}
	}
	lineStart := 0
	for at := 0; at < len(text); {
		start := at
		for at < len(text) && isNameByte(text[at]) {
			at++
		}
		name, rest := text[start:at], text[at:]
		switch {
		case name == "":
			if at++; rest[0] == '\n' {
				lineStart = at
			}
		case name == "-----BEGIN":
			label, body, _ := strings.Cut(rest, "-----")
			if key, _, closed := strings.Cut(body, "-----END"); closed && strings.Contains(label, "PRIVATE KEY") {
				at = len(text) - len(body) + len(key)
				add("private key", at-len(key), at)
			}
		case strings.HasPrefix(rest, "://"):
			if from, to := loginIn(rest[len("://"):]); to > from {
				add("password in a URL", at+len("://")+from, at+len("://")+to)
			}
		default:
			from, ends := valueAfter(text[lineStart:start], name, rest)
			if ends == "" || !namesSecret(name) {
				continue
			}
			if from, to := extent(rest, from, ends); isSecretValue(name, rest[from:to]) {
				add(strings.TrimLeft(name, "-"), at+from, at+to)
				at += to
			}
		}
	}
	return found
}

// Without returns text with the findings' values left out.
func Without(text string, found []Finding) string {
	var kept strings.Builder
	at := 0
	for _, secret := range found {
		kept.WriteString(text[at:secret.At])
		at = secret.At + len(secret.Text)
	}
	return kept.String() + text[at:]
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}

func isVariable(name string) bool { return !strings.ContainsFunc(name, unicode.IsLower) }

func namesSecret(name string) bool {
	const shortest = 3
	switch {
	case len(name) < shortest:
		return false
	case isVariable(name) && IsSecretVariable(name):
		return true
	}
	return EndsAsSecret(name) || endsAsKey(name) || name == "auth" || name == "npmAuthIdent" || name == "client-key-data"
}

func endsAsKey(name string) bool {
	return slices.ContainsFunc([]string{"_key", "-key", ".key", "Key"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// valueAfter finds where in rest a name is given a value, and the bytes that end
// that. They are "" when it is given none. before is the start of its line.
func valueAfter(before, name, rest string) (from int, ends string) {
	from = skip(rest, skip(rest, 0, '"', '\''), ' ', '\t')
	switch {
	case from == len(rest):
	case rest[from] == '>' && strings.HasSuffix(before, "<"):
		return from + 1, "<\n"
	case rest[from] == '=' || rest[from] == ':':
		return from + 1, wordEnds
	case (rest[0] == ' ' || rest[0] == '\t') && takesNextWord(before, name):
		return from, wordEnds
	}
	return 0, ""
}

const wordEnds = " \t\n;\"'"

func skip(text string, at int, one, other byte) int {
	for at < len(text) && (text[at] == one || text[at] == other) {
		at++
	}
	return at
}

// extent narrows a value down to what lies within its quotes, after any scheme of authorization.
func extent(text string, from int, ends string) (start, end int) {
	if start = skip(text, from, ' ', '\t'); start < len(text) && (text[start] == '"' || text[start] == '\'') {
		start, ends = start+1, text[start:start+1]+"\n"
	}
	for _, scheme := range [...]string{"Bearer ", "bearer ", "Basic ", "basic ", "token "} {
		if strings.HasPrefix(text[start:], scheme) {
			start += len(scheme)
		}
	}
	// The bound keeps a long line of names from being read again for each.
	const longest = 8 << 10
	for end = start; end < min(len(text), start+longest) && strings.IndexByte(ends, text[end]) < 0; end++ {
		if text[end] == '\\' && ends[0] == '"' && end+1 < len(text) {
			end++
		}
	}
	return start, end
}

// takesNextWord recognises an option, netrc's password, and how fish and csh set a variable.
func takesNextWord(before, name string) bool {
	first, _, _ := strings.Cut(before[skip(before, 0, ' ', '\t'):], " ")
	switch first {
	case "set", "setenv", "SETUVAR":
		return true
	case "", "machine", "login", "default":
		return name == "password" || strings.HasPrefix(name, "--")
	}
	return strings.HasPrefix(name, "--")
}

const (
	shortestPassword = 6
	shortestKey      = 16
)

// isLiteral is false for a value that only says where the secret is to be found.
func isLiteral(value string) bool {
	for _, start := range [...]string{"$", "`", "~", "./", "../", "!", "{", "[", "(", "%", "<", "=", "\\", "op://", "env:"} {
		if strings.HasPrefix(value, start) {
			return false
		}
	}
	isPath := filepath.IsAbs(value) && fsys.NearestExisting(value) != string(filepath.Separator)
	return !isPath && !strings.Contains(value, "$(") && !strings.Contains(value, "${")
}

func isSecretValue(name, value string) bool {
	const longestNumber, longestWord = 9, 11
	only := func(is func(rune) bool) bool {
		return !strings.ContainsFunc(strings.TrimRight(value, ",.)}"), func(r rune) bool { return !is(r) })
	}
	switch {
	case len(value) < shortestPassword, len(value) <= longestNumber && only(unicode.IsDigit), !isLiteral(value):
		return false
	case strings.Contains(value, "://") && !strings.HasSuffix(name, "DSN"):
		return false // only its login is a secret
	case isVariable(name):
		return true
	case len(value) <= longestWord && only(unicode.IsLetter), strings.Contains(value, " ") && !strings.Contains(value, "PRIVATE KEY"):
		return false // a choice, as in token = "keyring", or prose
	}
	// Most keys are a keyboard's or a map's, and most settings named auth choose a method.
	return EndsAsSecret(name) || len(value) >= shortestKey && strings.ContainsFunc(value, unicode.IsDigit) && !strings.Contains(strings.ToLower(name), "pub")
}

// loginIn finds the password, or the token that stands alone, in what follows a URL's scheme.
func loginIn(rest string) (from, to int) {
	const shortestToken = 20
	if end := strings.IndexAny(rest, "/ \t\n\"'"); end >= 0 {
		rest = rest[:end]
	}
	to = strings.LastIndexByte(rest, '@')
	end := to + 1
	for end < len(rest) && isNameByte(rest[end]) {
		end++
	}
	if to < 0 || IsLoopback(rest[to+1:end]) {
		return 0, 0
	}
	user, password, _ := strings.Cut(rest[:to], ":")
	switch {
	case len(user) >= shortestToken && (password == "" || password == "x-oauth-basic") && isLiteral(user):
		return 0, len(user)
	case password != "" && isLiteral(password):
		return len(user) + 1, to
	}
	return 0, 0
}

// HoldsLogin reports whether a line of npm's or Yarn's settings holds a login,
// or would break without one.
func HoldsLogin(line string) bool {
	line = strings.ToLower(strings.TrimLeft(line, " \t#;"))
	return strings.HasPrefix(line, "key") || len(Find(line)) > 0 ||
		slices.ContainsFunc([]string{"_auth", "_password", "authtoken", "authident", "token=", "otp="}, func(mark string) bool {
			return strings.Contains(line, mark)
		})
}
