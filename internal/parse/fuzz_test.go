package parse

import (
	"errors"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// Any text is a tree or an *Error, both whole and a command at a time.
func FuzzScript(f *testing.F) {
	for _, test := range messages {
		f.Add(test.source)
	}
	for _, seed := range []string{
		"echo \"${a[@]:1} $(b `c`)\" $'\\n' \xff\r\n",
		"f() { a; } && b | c &\n[[ ! a =~ (b|c) && d || e ]]",
		"echo $((a) ) ${x@} $[1 +] ${!}; ((a) ); for ((;;x y)); do :; done",
		"a[1 +]=2; let x=(1 + 2); eval y=(1); !(a); echo @()",
		"cat <<-A <<'B'\n\t$x\n\tA\n$y\nB\ncase a in (b) ;& esac",
		"\xe2?\x06N\x9ed\x0ew9``\xe8\x03`", // an error about a parenthesis that only a mask holds
		"a<b`cdefg`hi`",                    // masks that overlap
		"ll; ll x \\\n y",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		statements, err := Script(source)
		if problem, ok := errors.AsType[*Error](err); err != nil && (!ok || problem.Line < 1 || problem.Column < 1) {
			t.Fatalf("%#v", err)
		}
		for _, statement := range statements {
			for node := range syntax.Preorder(statement) {
				if word, ok := node.(*syntax.Word); ok && int(word.Pos().Offset()) > len(source) {
					t.Errorf("a word starts at %d, past the end", word.Pos().Offset())
				}
			}
		}
		reader := NewReader(source, 1)
		reader.Alias = func(name string) (string, bool) { return "ls -l ", name == "ll" }
		for range len(source) + 1 {
			if _, err := reader.Next(); err != nil {
				return
			}
		}
		t.Error("the reader makes no progress")
	})
}
