//go:build unix

package completions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

type fakeShell string

func (s fakeShell) Dir() string       { return string(s) }
func (fakeShell) Variables() []string { return []string{"HOME", "HOSTNAME", "PATH", "SRC"} }
func (fakeShell) Functions() []string { return []string{"deploy_all"} }
func (fakeShell) Aliases() []string   { return []string{"llong"} }
func (fakeShell) Builtins() []string  { return []string{"echo", "export"} }
func (s fakeShell) Lookup(name string) (string, bool) {
	value, ok := map[string]string{"HOME": string(s), "PATH": "/missing:" + string(s) + "/bin", "SRC": "src"}[name]
	return value, ok
}

func (fakeShell) Complete(_ string, words []string) ([]string, bool) {
	return []string{"checkout ", "cherry-pick", "--format="}, words[0] == "git" && len(words) == 2
}

func newShell(t *testing.T) fakeShell {
	dir := t.TempDir()
	for _, name := range []string{
		"bin/frobnicate", "bin/frobs.txt", "run.sh", "rules.txt", "src/main.go", "src/main_test.go", "src/.hidden",
		"my file.txt", "it's $5!", "evil\n\x1b[2J", "日本語", "日本誌", "docs/only", "docs/.keep", "dot.txt",
	} {
		mode := os.FileMode(0o644)
		if name == "bin/frobnicate" || name == "run.sh" {
			mode = 0o755
		}
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("src", dir+"/link"); err != nil {
		t.Fatal(err)
	}
	return fakeShell(dir)
}

func tree() *cobra.Command {
	root, log, policy := &cobra.Command{Use: "gsh"}, &cobra.Command{Use: "log"}, &cobra.Command{Use: "policy"}
	log.Flags().Bool("denied", false, "")
	policy.AddCommand(&cobra.Command{Use: "show"})
	root.AddCommand(log, policy, &cobra.Command{Use: "setup", ValidArgs: []string{"claude\tClaude Code"}})
	return root
}

func TestInsertions(t *testing.T) {
	shell := newShell(t)
	for line, want := range map[string]string{
		"":                         "",
		"fro":                      "bnicate ",
		"dep":                      "loy_all ",
		"ll":                       "ong ",
		"whi":                      "le ",
		"sr":                       "c/",
		"./ru":                     "n.sh ",
		"ls | fro":                 "bnicate ",
		"a && X=1 timeout 5 fro":   "bnicate ",
		"if a; then fro":           "bnicate ",
		`echo "$(fro`:              "bnicate ",
		"echo `fro":                "bnicate ",
		"echo $(date) rul":         "es.txt ",
		"2>log fro":                "bnicate ",
		"echo a\nfro":              "bnicate ",
		"cat \\\nrul":              "es.txt ",
		"cat fro":                  "",
		"cat src/m":                "ain",
		"cat src/.h":               "idden ",
		"cat docs/":                "only ",
		"cat li":                   "nk/",
		"cat ~/rul":                "es.txt ",
		"cat '~'/rul":              "",
		"cat $SRC/main_":           "test.go ",
		`cat "${SRC}/main_`:        `test.go" `,
		"cat '$SRC'/main_":         "",
		"cat my":                   `\ file.txt `,
		`cat my\`:                  ` file.txt `,
		`cat my\ f`:                "ile.txt ",
		"cat 'my":                  " file.txt' ",
		"cat it":                   `\'s\ \$5\! `,
		"cat 'it":                  `'\''s $5!' `,
		`cat "it`:                  `'s \$5"\!"" `,
		"cat ev":                   `il$'\x0a'$'\x1b'\[2J `,
		"cat 日":                    "本",
		"cd do":                    "cs/",
		"cd ..":                    "/",
		"cd >dot":                  ".txt ",
		"make 2>&1 rul":            "es.txt ",
		"tool --config=rul":        "es.txt ",
		"P=bin:sr":                 "c/",
		"echo $PA":                 "TH",
		`echo "a${PA`:              "TH}",
		"echo '$PA":                "",
		"unset PA":                 "TH ",
		"ls # rul":                 "",
		"git chec":                 "kout ",
		"git --f":                  "ormat=",
		"git add rul":              "es.txt ",
		"gsh po":                   "licy ",
		"gsh policy ":              "show ",
		"/usr/bin/gsh log --d":     "enied ",
		"gsh setup c":              "laude ",
		"gsh help lo":              "g ",
		"gsh check fro":            "bnicate ",
		"gsh run":                  ".sh ",
		strings.Repeat("x", 1<<16): "",
	} {
		if got := Complete(line, shell, tree).Insert; got != want {
			t.Errorf("after %.40q: inserted %q, want %q", line, got, want)
		}
	}
}

func TestChoices(t *testing.T) {
	shell := newShell(t)
	for line, want := range map[string][]string{
		"cat src/": {"main.go", "main_test.go"},
		"cd ":      {"bin/", "docs/", "link/", "src/"},
		"echo $HO": {"$HOME", "$HOSTNAME"},
		"gsh ":     {"help", "log", "policy", "setup"},
	} {
		if got := Complete(line, shell, tree).Choices; !slices.Equal(got, want) {
			t.Errorf("after %q: %q, want %q", line, got, want)
		}
	}
}

func TestEveryPrefixOfAnOddLineIsAnswered(t *testing.T) {
	shell := newShell(t)
	const line = "))`a\\\n\"${x\" '' ~nobody-here/ =:= \xff$ <(>&- \"(\" ${} $/ # ;\n\"\" \\"
	for end := range len(line) + 1 {
		if got := Complete(line[:end], shell, nil); got.Insert != "" && len(got.Choices) == 0 {
			t.Errorf("after %q: inserted %q with no choice", line[:end], got.Insert)
		}
	}
}
