package audit

import "strings"

const redacted = "[redacted]"

// Redact replaces the tokens and passwords that it recognises in text: by the
// name that they are given, by their place in a URL or a known program's
// options, or by their own shape. It leaves variables and substitutions alone,
// so that calling something a password does not hide a command from the log.
func Redact(text string) string {
	r := redactor{text: text}
	for i := 0; i < len(text); {
		if !isWordByte(text[i]) {
			if strings.IndexByte(";|&\n", text[i]) >= 0 && (i == 0 || text[i-1] != '\\') {
				r.program = noProgram
			}
			i++
			continue
		}
		end := skip(text, i, isWordByte)
		r.word(i, end)
		i = max(end, r.copied)
	}
	if r.copied == 0 {
		return text
	}
	return string(append(r.out, text[r.copied:]...))
}

type redactor struct {
	text string
	// out holds the result for text[:copied].
	out    []byte
	copied int
	// program is the last one in this command that takes a secret in a short option.
	program program
}

type program int

const (
	noProgram program = iota
	userAndPassword
	attachedP
	separateP
	redis
)

func (r *redactor) hide(start, end int) {
	if start < end {
		r.out = append(append(r.out, r.text[r.copied:start]...), redacted...)
		r.copied = end
	}
}

// word looks for a secret in, or introduced by, text[start:end].
func (r *redactor) word(start, end int) {
	word, rest := r.text[start:end], r.text[end:]
	switch {
	case start > 0 && r.text[start-1] == '$':
	case isToken(word):
		r.hide(start, skip(r.text, end, func(c byte) bool { return isWordByte(c) || c == '.' && word[0] != 's' }))
	case strings.HasPrefix(rest, "://"):
		r.userInfo(end + len("://"))
	case word == "KEY-----" && strings.HasSuffix(r.text[:start], " PRIVATE ") && strings.Contains(r.text[max(start-32, 0):start], "BEGIN"):
		r.privateKey(end)
	case strings.EqualFold(word, "bearer") && strings.HasPrefix(rest, " "):
		if from, to := r.value(end + 1); to-from >= 16 || hasDigit(r.text[from:to]) {
			r.hide(from, to)
		}
	case isSecretName(word, rest):
		r.named(word, end)
	case word[0] == '-':
		r.option(word, start, end)
	default:
		r.noteProgram(word)
	}
}

func (r *redactor) noteProgram(word string) {
	switch word {
	case "curl", "http", "https", "xh":
		r.program = userAndPassword
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z", "7za":
		r.program = attachedP
	case "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "twine", "sqlcmd":
		r.program = separateP
	case "redis-cli":
		r.program = redis
	case "ssh", "scp", "rsync":
		r.program = noProgram
	}
}

func (r *redactor) option(word string, start, end int) {
	after := skip(r.text, end, func(c byte) bool { return c == ' ' || c == '=' })
	switch {
	case r.program == userAndPassword && (word == "-u" || word == "--user" || word == "-U" || word == "--proxy-user" || word == "-a"):
		from, to := r.extent(after)
		if colon := strings.IndexByte(r.text[from:to], ':'); colon >= 0 && !expands(r.text[from+colon+1:to]) {
			r.hide(from+colon+1, to)
		}
	case r.program == separateP && (word == "-p" || word == "-P"), r.program == redis && word == "-a":
		r.hide(r.value(after))
	case (r.program == attachedP || r.program == separateP) && strings.HasPrefix(word, "-p"):
		r.hide(r.value(start + len("-p")))
	}
}

// named hides the value that follows a secret's name, which ends at i.
func (r *redactor) named(name string, i int) {
	blank := func(c byte) bool { return c == ' ' || c == '\t' }
	afterQuote := skip(r.text, i, func(c byte) bool { return c == '"' || c == '\'' || c == '\\' })
	sign := skip(r.text, afterQuote, blank)
	switch rest := r.text[sign:]; {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"):
	case strings.HasPrefix(rest, "= ") && sign == i:
		// An empty assignment: what follows is the command.
	case strings.HasPrefix(rest, "="), strings.HasPrefix(rest, ":"):
		from, to := r.value(skip(r.text, sign+1, blank))
		if scheme, _, _ := strings.Cut(r.text[from:to], " "); isAuthScheme(scheme) {
			from, to = r.value(skip(r.text, from+len(scheme), blank))
		}
		r.hide(from, to)
	case afterQuote > i || sign == i || strings.HasPrefix(rest, "-"):
	case name[0] == '-':
		r.hide(r.value(sign))
	default:
		// Prose and subcommands, as in "the password is hunter2" or "config set api_key abc123".
		from, to := r.value(len(r.text) - len(strings.TrimPrefix(rest, "is ")))
		if value := r.text[from:to]; len(value) >= 6 && hasDigit(value) && !strings.ContainsAny(value, "./=") {
			r.hide(from, to)
		}
	}
}

// value is like extent, but empty for a value that the shell would expand.
func (r *redactor) value(i int) (from, to int) {
	from, to = r.extent(i)
	if singleQuoted := from > i && r.text[from-1] == '\''; expands(r.text[from:to]) && (!singleQuoted || runs(r.text[from:to])) {
		return from, from
	}
	return from, to
}

func expands(value string) bool { return strings.HasPrefix(value, "$") || runs(value) }

func runs(value string) bool {
	return strings.Contains(value, "$(") || strings.Contains(value, "`") || strings.HasSuffix(value, "$")
}

// extent returns the bounds of the word, or the inside of the quotes, at i.
func (r *redactor) extent(i int) (from, to int) {
	const maxQuoted = 4096
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if !strings.HasPrefix(r.text[i:], quote) {
			continue
		}
		i += len(quote)
		inside, _, closed := strings.Cut(r.text[i:min(i+maxQuoted, len(r.text))], quote)
		// The quote may really close a string, and what follows be more commands.
		if closed && !strings.Contains(inside, "\n") && (!strings.Contains(inside, " ") || !strings.ContainsAny(inside, ";|&")) {
			return i, i + len(inside)
		}
		break
	}
	// The limit keeps the work linear when the value is then left alone.
	return i, skip(r.text[:min(i+maxQuoted, len(r.text))], i, func(c byte) bool { return c > ' ' && strings.IndexByte(`"'\;|&<>()`, c) < 0 })
}

// userInfo hides the password in a URL whose authority starts at i.
func (r *redactor) userInfo(i int) {
	authority := r.text[i:skip(r.text, i, func(c byte) bool { return c > ' ' && strings.IndexByte(`/"'`, c) < 0 })]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return
	}
	colon := strings.IndexByte(authority[:at], ':')
	// A long user name with no password is a token.
	if secret := authority[colon+1 : at]; !expands(secret) && (colon >= 0 || len(secret) >= 20) {
		if user := authority[:max(colon, 0)]; isToken(user) {
			colon = -1
		}
		r.hide(i+colon+1, i+at)
	}
}

// privateKey hides the base64 lines that follow a PEM header, which ends at i.
func (r *redactor) privateKey(i int) {
	start := skip(r.text, i, func(c byte) bool { return c <= ' ' })
	end := skip(r.text, start, func(c byte) bool {
		return isWordByte(c) && c != '-' || strings.IndexByte("+/=\r\n\\", c) >= 0
	})
	r.hide(start, start+len(strings.TrimRight(r.text[start:end], "\r\n")))
}

func skip(text string, i int, match func(byte) bool) int {
	for i < len(text) && match(text[i]) {
		i++
	}
	return i
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-'
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
