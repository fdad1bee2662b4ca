package quote

import "strings"

// Dialect is one of bash's slightly different sets of backslash escapes.
type Dialect uint8

// The dialects.
const (
	Dollar   Dialect = iota // $'...'
	Echo                    // echo -e
	Format                  // printf's format
	Argument                // printf %b
)

// Unescape interprets the escapes in text. stop reports a \c that ends all
// output.
func Unescape(text string, dialect Dialect) (result string, stop bool) {
	if strings.IndexByte(text, '\\') < 0 {
		return text, false
	}
	out := make([]byte, 0, len(text))
	for text != "" && !stop {
		if text[0] == '\\' {
			out, text, stop = AppendEscape(out, text, dialect)
		} else {
			out, text = append(out, text[0]), text[1:]
		}
	}
	result = string(out)
	if dialect == Dollar {
		result, _, _ = strings.Cut(result, "\x00")
	}
	return result, stop
}

// AppendEscape appends the meaning of the escape that text starts with.
func AppendEscape(out []byte, text string, dialect Dialect) (result []byte, rest string, stop bool) {
	if len(text) < 2 {
		return append(out, text...), "", false
	}
	c, rest := text[1], text[2:]
	if at := strings.IndexByte(`abeEfnrtv\`, c); at >= 0 {
		return append(out, "\a\b\x1b\x1b\f\n\r\t\v\\"[at]), rest, false
	}
	likeEcho := dialect == Echo || dialect == Argument
	switch {
	case (c == '\'' || c == '"' || c == '?') && !likeEcho:
		return append(out, c), rest, false
	case c == 'c' && likeEcho:
		return out, "", true
	case c == 'c' && dialect == Dollar && rest != "":
		if rest[0] == '?' {
			return append(out, 0x7f), rest[1:], false
		}
		if strings.HasPrefix(rest, `\\`) {
			rest = rest[1:]
		}
		return append(out, rest[0]&0x1f), rest[1:], false
	case c == '0' && likeEcho:
		value, length := digits(rest, 8, 3)
		return append(out, byte(value)), rest[length:], false
	case '0' <= c && c <= '7' && dialect != Echo:
		value, length := digits(text[1:], 8, 3)
		return append(out, byte(value)), text[1+length:], false
	case c == 'x' && dialect == Dollar && strings.HasPrefix(rest, "{"):
		value, length := digits(rest[1:], 16, len(rest))
		return append(out, byte(value)), strings.TrimPrefix(rest[1+length:], "}"), false
	case c == 'x':
		if value, length := digits(rest, 16, 2); length > 0 {
			return append(out, byte(value)), rest[length:], false
		}
	case c == 'u', c == 'U':
		limit := 4
		if c == 'U' {
			limit = 8
		}
		if value, length := digits(rest, 16, limit); length > 0 {
			return appendCodePoint(out, value), rest[length:], false
		}
	}
	return append(out, '\\'), text[1:], false
}

func digits(text string, base, limit int) (value uint32, length int) {
	for ; length < limit && length < len(text); length++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", text[length])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		value = value*uint32(base) + uint32(digit)
	}
	return value, length
}

// appendCodePoint encodes as bash does, surrogates and values past U+10FFFF too.
func appendCodePoint(out []byte, value uint32) []byte {
	switch {
	case value < 0x80:
		return append(out, byte(value))
	case value >= 1<<31:
		return out
	}
	following := 1
	for value >= 1<<(5*following+6) {
		following++
	}
	out = append(out, byte(0xff<<(7-following))|byte(value>>(6*following)))
	for following--; following >= 0; following-- {
		out = append(out, 0x80|byte(value>>(6*following))&0x3f)
	}
	return out
}
