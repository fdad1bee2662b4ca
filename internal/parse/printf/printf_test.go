package printf

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

type testShell struct{ warnings []string }

func (*testShell) Zone() *time.Location  { return time.UTC }
func (*testShell) Started() time.Time    { return time.Unix(0, 0) }
func (*testShell) Count(string, int)     {}
func (s *testShell) Warn(message string) { s.warnings = append(s.warnings, message) }

func FuzzAnyFormat(f *testing.F) {
	for _, format := range []string{
		"%s\n", "%-*.*s|", "%#08x %+d %'u", "%b%c%q%Q", "%.3e %g %a", "%(%F %T)T", "%(", "%", "%%%n", `\u00e9\777\x`, "%ll",
		"%999999999999d", "%.999999999999f", "%*d",
	} {
		f.Add(format, "-12", `'é\c`)
		f.Add(format, "9223372036854775808", "")
	}
	f.Fuzz(func(t *testing.T, format, first, second string) {
		shell := &testShell{}
		out, ok := Append([]byte("kept"), format, []string{first, second}, shell)
		if !strings.HasPrefix(string(out[:min(len(out), 4)]), "kept") || len(out) > 2*maxOutput {
			t.Errorf("%q gives %d bytes, or loses what came before", format, len(out))
		}
		if !ok && len(shell.warnings) == 0 {
			t.Errorf("%q fails without a word", format)
		}
	})
}

func FuzzAgreesWithGo(f *testing.F) {
	f.Add("a%s\\n\xff", int64(-42), uint8(9))
	f.Add("", int64(1<<63-1), uint8(0))
	f.Fuzz(func(t *testing.T, text string, number int64, width uint8) {
		padding := strings.Repeat(" ", max(0, int(width)-len(text)))
		for _, c := range []struct{ format, argument, want string }{
			{"%s", text, text},
			{fmt.Sprintf("%%-%ds", width), text, text + padding},
			{fmt.Sprintf("%%.%ds", width), text, text[:min(len(text), int(width))]},
			{fmt.Sprintf("%%+0%dd", width), fmt.Sprint(number), fmt.Sprintf("%+0*d", width, number)},
			{"%x", fmt.Sprint(number), fmt.Sprintf("%x", uint64(number))},
		} {
			if got, ok := Append(nil, c.format, []string{c.argument}, &testShell{}); string(got) != c.want || !ok {
				t.Errorf("%s of %q gives %q, want %q", c.format, c.argument, got, c.want)
			}
		}
	})
}
