//go:build unix

package interp

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"gsh/interp/internal/tree"
)

// refuseAll keeps a fuzzed substitution from running or opening anything.
type refuseAll struct{}

func (refuseAll) Command(Command) (Program, error) { return Program{}, errRefused }
func (refuseAll) Watches(string) bool              { return true }
func (refuseAll) Open(File) (*os.File, error)      { return nil, errRefused }

// A process has one root shell. It has no descriptors, so its errors go nowhere.
var rootShell = sync.OnceValue(func() *shell {
	sh := newShell(Config{Guard: refuseAll{}, Helper: func(...string) Program { return Program{Path: os.DevNull} }}, nil)
	sh.initOptions(Invocation{})
	sh.initVariables([]string{"LANG=C.UTF-8"})
	sh.options[optNoglob], sh.options[optExtglob] = true, true
	return sh
})

// shellWith returns a new subshell in which $v, $1 and ${a[1]} hold value.
func shellWith(value string) *shell {
	root := rootShell()
	root.resume()
	sh := root.subshell(inTurn)
	sh.set("v", value)
	sh.setArray("a", []string{"first", value, ""})
	sh.args = []string{value, "second"}
	return sh
}

// expandWord reports whether the expansion ended without a shell error.
func expandWord(sh *shell, word string) (fields []string, ok bool) {
	caught := sh.protect(func() { fields = sh.fields(tree.NewWord(word)) })
	return fields, caught.kind == 0
}

// A fault in the expander ends the process, which fails the test.
func FuzzAnyWord(f *testing.F) {
	for _, word := range []string{
		`${v:-${a[1]:+"$@"}}`, `${v: -2:1}`, `${a[@]:1:2}`, `${!v}`, `${!a[@]}`, `${#v}`, `${v//[a-c]/<&>}`, `${v^^}`,
		`${v@P}`, `${a[*]@A}`, `${v##+(a|b)}`, `x{1..9..2}{a,{b,c}}`, `~+/x`, `$'\u00e9\xff\c'`, `$((v*2+a[1]))`,
		`${v:?}`, `${`, `${v/`, `"${a[`, "`", `$(nothing)`, `${v:9223372036854775807:-9223372036854775808}`,
	} {
		f.Add(word, "a b\xff3")
	}
	f.Fuzz(func(t *testing.T, word, value string) {
		if strings.ContainsRune(word+value, 0) {
			return
		}
		expandWord(shellWith(value), word)
		// Whatever that word did, it did in its own subshell.
		if fields, _ := expandWord(shellWith(value), `"${a[@]}"`); !slices.Equal(fields, []string{"first", value, ""}) {
			t.Errorf("after %s the array is %q", word, fields)
		}
	})
}

func FuzzAnyValue(f *testing.F) {
	for _, value := range []string{"", "a b", " a\tb\n", "it's", `\`, "*[", "é\xff\x01", "~", "$(x)", "a&b"} {
		f.Add(value, "*b")
	}
	f.Fuzz(func(t *testing.T, value, pattern string) {
		if strings.ContainsRune(value+pattern, 0) {
			return
		}
		sh := shellWith(value)
		sh.set("p", pattern)
		one := func(word string) string {
			fields, ok := expandWord(sh, word)
			if !ok || len(fields) != 1 {
				t.Fatalf("%s of %q gives %q", word, value, fields)
			}
			return fields[0]
		}
		for _, same := range []string{`"$v"`, `"${v:0}"`, `"${v/#}"`, `"${v//"$v"/"$v"}"`, one(`"${v@Q}"`)} {
			if got := one(same); got != value {
				t.Errorf("%s of %q gives %q", same, value, got)
			}
		}
		if got := one(`"${v#"$v"}"`); got != "" {
			t.Errorf("%q without itself is %q", value, got)
		}
		if short, long := one(`"${v#$p}"`), one(`"${v##$p}"`); !strings.HasSuffix(value, short) || !strings.HasSuffix(short, long) {
			t.Errorf("%q without the prefix %q is %q, or at most %q", value, pattern, short, long)
		}
		if short, long := one(`"${v%$p}"`), one(`"${v%%$p}"`); !strings.HasPrefix(value, short) || !strings.HasPrefix(short, long) {
			t.Errorf("%q without the suffix %q is %q, or at most %q", value, pattern, short, long)
		}
		want := strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
		if got, _ := expandWord(sh, `$v`); !slices.Equal(got, want) {
			t.Errorf("%q splits into %q", value, got)
		}
	})
}
