package printf

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Strftime formats a time as C does in the C locale. An empty layout is %X.
func Strftime(layout string, t time.Time) string {
	layout = cmp.Or(layout, "%X")
	var out strings.Builder
	for i := 0; i < len(layout); i++ {
		rest := strings.TrimLeft(layout[i+1:], "-_0^EO")
		if layout[i] != '%' || rest == "" {
			out.WriteByte(layout[i])
			continue
		}
		start := i
		i = len(layout) - len(rest)
		flags := layout[start+1 : i]
		text, ok := timeText(rest[0], t)
		if value, width, filler := timeNumber(rest[0], t); width > 0 {
			switch {
			case strings.Contains(flags, "-"):
				width = 0
			case strings.Contains(flags, "_"):
				filler = " "
			case strings.Contains(flags, "0"):
				filler = "0"
			}
			text = strconv.Itoa(value)
			text = strings.Repeat(filler, max(0, width-len(text))) + text
		} else if !ok {
			text = layout[start : i+1]
		} else if strings.Contains(flags, "^") {
			text = strings.ToUpper(text)
		}
		out.WriteString(text)
	}
	return out.String()
}

func timeText(verb byte, t time.Time) (string, bool) {
	layouts := [...]string{
		"Mon", "Monday", "Jan", "January", "Mon Jan _2 15:04:05 2006", "01/02/06", "2006-01-02", "Jan", "\n", "PM", "pm",
		"03:04:05 PM", "15:04", "\t", "15:04:05", "01/02/06", "15:04:05", "-0700", "MST", "%",
	}
	if at := strings.IndexByte("aAbBcDFhnpPrRtTxXzZ%", verb); at >= 0 {
		return t.Format(layouts[at]), true
	}
	return "", false
}

// timeNumber returns a width of 0 if verb is not numeric.
func timeNumber(verb byte, t time.Time) (value, width int, filler string) {
	at := strings.IndexByte("CdegGHIjklmMsSuUVwWyY", verb)
	if at < 0 {
		return 0, 0, ""
	}
	isoYear, isoWeek := t.ISOWeek()
	weekday, hour := int(t.Weekday()), (t.Hour()+11)%12+1
	values := [...]int{
		t.Year() / 100, t.Day(), t.Day(), isoYear % 100, isoYear, t.Hour(), hour, t.YearDay(), t.Hour(), hour,
		int(t.Month()), t.Minute(), int(t.Unix()), t.Second(), (weekday+6)%7 + 1, (t.YearDay() + 6 - weekday) / 7,
		isoWeek, weekday, (t.YearDay() + 6 - (weekday+6)%7) / 7, t.Year() % 100, t.Year(),
	}
	if filler = "0"; verb == 'e' || verb == 'k' || verb == 'l' {
		filler = " "
	}
	return values[at], int("222212232222121221221"[at] - '0'), filler
}
