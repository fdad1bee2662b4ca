package audit

import (
	"strconv"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"gsh/internal/sys/safetext"
)

// maxField bounds each text in a record. Without it, a few huge commands would
// rotate the whole history away.
const maxField = 128 << 10

// appendBody writes a record's JSON, short of its link and closing brace. It is
// written by hand because encoding/json's first use costs more than the rest of
// an append.
func appendBody(b []byte, r *Record, limit int) []byte {
	b = strconv.AppendInt(append(b, `{"v":`...), formatVersion, 10)
	b = append(r.Time.UTC().AppendFormat(append(b, `,"time":"`...), "2006-01-02T15:04:05.000Z"), '"')
	for _, field := range [...]struct{ name, text string }{
		{"event", string(r.Event)}, {"call", r.Call}, {"session", r.Session}, {"agent", r.Agent},
		{"workspace", r.Workspace}, {"dir", r.Dir}, {"command", r.Command}, {"original", r.Original}, {"part", r.Part},
		{"verdict", r.Verdict}, {"rule", r.Rule}, {"reason", r.Reason},
		{"op", r.Op}, {"path", r.Path}, {"to", r.To}, {"host", r.Host},
		{"request", r.Request}, {"by", r.By}, {"scope", r.Scope}, {"grant", r.Grant}, {"prompt", r.Prompt},
		{"user", r.User}, {"machine", r.Machine}, {"version", r.Version}, {"policy", r.Policy},
	} {
		if field.text != "" {
			b = append(append(append(b, `,"`...), field.name...), `":`...)
			b = appendString(b, safetext.Shorten(field.text, limit))
		}
	}
	if r.Count != 0 {
		b = strconv.AppendInt(append(b, `,"count":`...), int64(r.Count), 10)
	}
	if r.Port != 0 {
		b = strconv.AppendInt(append(b, `,"port":`...), int64(r.Port), 10)
	}
	if r.Event == Connect {
		b = strconv.AppendInt(append(b, `,"sent":`...), r.Sent, 10)
		b = strconv.AppendInt(append(b, `,"received":`...), r.Received, 10)
	}
	if r.Status != nil {
		b = strconv.AppendInt(append(b, `,"status":`...), int64(*r.Status), 10)
	}
	if r.Duration != 0 || r.Event == End {
		b = strconv.AppendFloat(append(b, `,"duration_ms":`...), float64(r.Duration/time.Microsecond)/1000, 'f', -1, 64)
	}
	return b
}

const hexDigits = "0123456789abcdef"

// appendString escapes everything unprintable, so that the raw log is safe on a
// terminal. JSON cannot hold a byte that is not UTF-8; it becomes the text \xNN.
func appendString(b []byte, text string) []byte {
	b = append(b, '"')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', text[0])
		case r >= ' ' && r <= '~':
			b = append(b, text[0])
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\t':
			b = append(b, `\t`...)
		case r == utf8.RuneError && size == 1:
			b = append(b, '\\', '\\', 'x', hexDigits[text[0]>>4], hexDigits[text[0]&15])
		case unicode.IsPrint(r):
			b = append(b, text[:size]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = append(b, '\\', 'u', hexDigits[unit>>12], hexDigits[unit>>8&15], hexDigits[unit>>4&15], hexDigits[unit&15])
			}
		}
		text = text[size:]
	}
	return append(b, '"')
}
