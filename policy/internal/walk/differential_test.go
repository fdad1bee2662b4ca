//go:build unix

package walk

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"gsh/interp"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// The interpreter takes over its process, so the test runs itself again as one.
func TestMain(m *testing.M) {
	if os.Args[0] == "interpreter" {
		os.Exit(interp.Run(interp.Config{Invocation: interp.Invocation{Name: "gsh", Script: os.Args[1]}, Env: os.Environ()}))
	}
	os.Exit(m.Run())
}

// wordsSeen keeps the arguments of the command "show".
type wordsSeen struct{ words []string }

func (s *wordsSeen) Redirect(*facts.Command, string, syntax.RedirOperator) {}

func (s *wordsSeen) Command(chain []*facts.Command) {
	if c := chain[0]; c.Program == "show" {
		s.words = c.Rest()
	}
}

const variables = `e=; v='a b'; g='*.txt'; p=' x::y : z'; b='a\*'; r='&'; x=Work1/a.txt; xa=long; arr=(1 '2 3' ''); set -- p 'q r'; `

var (
	preludes = []string{
		"", "", "", "IFS=:; ", "IFS=': '; ", "IFS=; ", "set -f; ", "LANG=C; ", "shopt -s nullglob; ", "shopt -s dotglob; ",
		"shopt -s globstar nocaseglob; ", "shopt -s dotglob; shopt -u dotglob; ", "GLOBIGNORE=a.txt; ",
	}
	plain = strings.Fields(`a b W ork1 .txt Work1/ . - , : = k= é * * ? ** [ab] [!a] [^a] [a-c] []a] [[:upper:]] [[:alpha:]] [ ] ! ~ ~/ ~+
		\* \\ \a \' \" \~ \$ \, \{ '' 'a*' '\n' '-' ']' '{a,b}' "" "\a" "\$" "\\" "~" {1..3} {a..c} {03..1..2} {x} {} ?/
		$'\t' $'\x41' $'\101' $'\u00e9' $'\xe9' $'\e' $'\cA' $'a\0b' $'\q' $'\'' $'\?'`)
	expansions = strings.Fields(`$e $v $g $p $b $x ${x} $none $1 $@ $* ${arr[@]} ${arr[*]} ${arr[1]} ${x#*/} ${x%.*} ${x##*[/k]}
		${x#"*"} ${x%\*} ${x#$g} ${x%$g} ${x%"$g"} ${x%?} ${x/a/b} ${x//t/$r} ${x/t/&&} ${none:-~} ${none:-'a'} ${none:-\a} ${v:+$g}`)
	formats = strings.Fields(`%s '%s\n' %s-%s %5s %.1s %b %q %d %c %% '\101' '\0' '\x41\c' '\"' -- -x %z`)
	echoes  = []string{"", "-n", "-e", "-eE", "-e -n", "--", `-e 'a\tb'`, `-e 'a\cb'`, `-e '\0101\101'`, `-e '\0'`, `'\n'`}
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

func (g generator) word(depth int) (word string) {
	for range 1 + g.IntN(3) {
		switch kind := g.IntN(14); {
		case kind < 2:
			word += g.pick(expansions)
		case kind == 2:
			word += `"` + g.pick(expansions) + `"`
		case depth == 0 || kind > 7:
			word += g.pick(plain)
		case kind == 3:
			word += "{" + g.word(depth-1) + "," + g.pick([]string{"", "#", g.word(0)}) + "}"
		case kind == 4:
			word += "${none:-" + g.pick(expansions) + g.pick([]string{"", " a", "*", `"a b"`}) + "}"
		case kind == 5:
			word += g.pick([]string{"@(a|b)", "!(a*)", "+([a-z])", "?(.)"})
		default:
			command := g.pick([]string{"echo " + g.pick(echoes), "printf " + g.pick(formats)})
			quote := g.pick([]string{"", `"`})
			word += quote + "$(" + command + " " + g.word(depth-1) + ")" + quote
		}
	}
	return word
}

// Only echo, printf and other builtins that change no file are run.
func TestKnownWordsAreTheInterpreters(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	dir := filepath.Join(root, "project")
	for _, name := range []string{"a.txt", "b.txt", "B", "é", "a*", "-", ".hidden", "Work1/a.txt", "Work1/b/c.txt", "work1/.a"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	env := []string{"HOME=" + dir + "/Work1", "LANG=C.UTF-8", "PATH=" + root}
	lines := []string{"show [[:upper:]]ork1"}
	for g := (generator{rand.New(rand.NewPCG(1, 2))}); len(lines) < 3000; {
		lines = append(lines, "shopt -s extglob; "+variables+g.pick(preludes)+"show "+g.word(2))
	}
	script := "shopt -s extglob\nshow() { for word; do printf '%s\\0' \"$word\"; done; }\n"
	for _, line := range lines {
		script += fmt.Sprintf("(eval '%s'); printf '<end>'\n", strings.ReplaceAll(line, "'", `'\''`))
	}
	if err := os.WriteFile(root+"/script", []byte(script), 0o644); err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	out, err := (&exec.Cmd{Path: self, Args: []string{"interpreter", root + "/script"}, Dir: dir, Env: env}).Output()
	results := strings.Split(string(out), "<end>")
	if err != nil || len(results) != len(lines)+1 {
		t.Fatalf("the interpreter ran %d lines: %v", len(results)-1, err)
	}
	known := 0
	for i, line := range lines {
		seen := wordsSeen{[]string{argv.Unknown}}
		start := Start{Place: &facts.Place{}, Earlier: &facts.History{}, Judge: &seen, Dir: dir, Env: env}
		if Line(start, line, nil) != nil || !argv.AllKnown(seen.words) {
			if i == 0 {
				t.Errorf("%s is not known", line)
			}
			continue
		}
		known++
		if want := strings.Split(results[i], "\x00"); !slices.Equal(seen.words, want[:len(want)-1]) {
			_, line, _ = strings.Cut(line, variables)
			t.Errorf("%s\n\twalk        %q\n\tinterpreter %q", line, seen.words, want[:len(want)-1])
		}
	}
	if known < len(lines)*2/3 {
		t.Errorf("the walk knew only %d of %d lines", known, len(lines))
	}
}
