package safetext

import "testing"

func TestEscapes(t *testing.T) {
	for _, test := range []struct{ text, line, block string }{
		{"ls -l 日本語", "ls -l 日本語", "ls -l 日本語"},
		{"a\n\tb\r", `a\n\tb\r`, "a\n\tb\\r"},
		{"\x1b[2J\u009b", `\x1b[2J\u009b`, `\x1b[2J\u009b`},
		{"rm \u202etxt\U000e0041", `rm \u202etxt\U000e0041`, `rm \u202etxt\U000e0041`},
		{"\xff", `\xff`, `\xff`},
	} {
		if got := Line(test.text); got != test.line {
			t.Errorf("Line(%q) = %q, want %q", test.text, got, test.line)
		}
		if got := Block(test.text); got != test.block {
			t.Errorf("Block(%q) = %q, want %q", test.text, got, test.block)
		}
	}
}
