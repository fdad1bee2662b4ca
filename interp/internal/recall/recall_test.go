package recall

import (
	"slices"
	"strings"
	"testing"
)

func sample() *List {
	return new(New([]string{"make test", `cp "a b" src/main.go|wc`, "tar xf dir/pack.tar.gz"}, nil))
}

func TestExpand(t *testing.T) {
	for line, want := range map[string]string{
		"time !!":            "time tar xf dir/pack.tar.gz",
		"!1; !-3":            "make test; make test",
		"!ma && !?main?:0":   "make test && cp",
		"echo !$ !^ !*":      "echo dir/pack.tar.gz xf xf dir/pack.tar.gz",
		"!cp:1-2 !cp:3*":     `"a b" src/main.go | wc`,
		"!!:0-":              "tar xf",
		"!$:h !$:t:r !$:e":   "dir pack.tar .gz",
		"^xf^tf":             "tar tf dir/pack.tar.gz",
		"!1:gs/t/<&>/ !1:q":  "make <t>es<t> 'make test'",
		"a b !#:1":           "a b b",
		`echo "it's !ma"`:    `echo "it's make test"`,
		"!nothing":           "!nothing: event not found",
		"!99999999999999999": "!99999999999999999: event not found",
		"!!:9":               "!!:9: bad word specifier",
		"^q^z":               "!!:s^q^z: substitution failed",

		"x" + strings.Repeat("!#", 40): "history expansion is too long",
	} {
		got, _, err := sample().Expand(line, "")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %.80q, want %q", line, got, want)
		}
	}
}

func TestTheShellsOwnMarksAreLeft(t *testing.T) {
	for _, line := range []string{`! true`, `[ a != b ]`, `echo '!!' \!x "hi!" $!x ${!x} [!a] !(x) x!`, "ls # !!", "echo hi!; (x!)"} {
		if got, _, err := sample().Expand(line, ""); got != line || err != nil {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
	if got, _, _ := sample().Expand("!!' !1", "echo 'a\n"); got != "!!' make test" {
		t.Errorf("after an open quote: %q", got)
	}
}

func TestEveryPrefixOfAnOddLineIsAnswered(t *testing.T) {
	const line = `!!:s/a/b/:g&:p "!?ma?:$" !-1:1-$:x !#:0* \`
	for end := range len(line) + 1 {
		if got, _, err := sample().Expand(line[:end], ""); err == nil && end > 1 && got == line[:end] {
			t.Errorf("%q was left as it is", line[:end])
		}
	}
}

func TestNumbersSurviveTheLimit(t *testing.T) {
	var l List
	for _, command := range []string{"a", "a", " secret", "", "b", "c"} {
		l.Add(command, "ignoreboth", 0)
		l.Limit(2)
	}
	if at, _ := l.Index(3); !slices.Equal(l.Commands, []string{"b", "c"}) || at != 1 || l.Next() != 4 {
		t.Errorf("got %+v", l)
	}
}
