//go:build unix

package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the man page")

// roff escapes text, and sets what is in backquotes in bold.
func roff(text string) string {
	text = regexp.MustCompile(`\[([^]]+)\]\([^)]*\)`).ReplaceAllString(text, "$1")
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`).Replace(text)
	text = regexp.MustCompile("`([^`]+)`").ReplaceAllString(text, `\fB$1\fP`)
	return regexp.MustCompile(`(?m)^[.']`).ReplaceAllString(text, `\&$0`)
}

func manSubcommands() string {
	var out strings.Builder
	for _, command := range leaves(Tree()) {
		fmt.Fprintf(&out, ".SS %s\n", roff(command.Parent().CommandPath()+" "+command.Use))
		about := command.Long
		if about == "" {
			about = command.Short + "."
		}
		about = regexp.MustCompile(`(?m)(^  .*\n)+`).ReplaceAllString(roff(about)+"\n", ".nf\n$0.fi\n") // tables keep their lines
		out.WriteString(strings.ReplaceAll(about, "\n\n", "\n.PP\n"))
		command.Flags().VisitAll(func(option *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(option)
			name := "--" + option.Name
			if option.Shorthand != "" {
				name = "-" + option.Shorthand + ", " + name
			}
			if value != "" && option.NoOptDefVal != "" {
				name += "[=" + value + "]"
			} else if value != "" {
				name += " " + value
			}
			if !option.Hidden {
				fmt.Fprintf(&out, ".TP\n.B %s\n%s\n", roff(name), roff(usage))
			}
		})
	}
	return out.String()
}

func manKeys(t *testing.T) string {
	page, err := os.ReadFile("../../docs/configuration.md")
	_, table, found := strings.Cut(string(page), "## Keys\n")
	if !found {
		t.Fatalf("docs/configuration.md has no table of keys: %v", err)
	}
	table, _, _ = strings.Cut(table, "\n#")
	var out strings.Builder
	threeCells := regexp.MustCompile(`^\| (.+?) \| (?:(.+?) )??\| (.+) \|$`)
	for row := range strings.Lines(table) {
		if !strings.HasPrefix(row, "| `") {
			continue
		}
		cells := threeCells.FindStringSubmatch(strings.TrimSpace(row))
		if cells == nil {
			t.Fatalf("a key's row does not have three cells: %s", row)
		}
		fmt.Fprintf(&out, ".TP\n%s (default: %s)\n%s.\n", roff(cells[1]), roff(cmp.Or(cells[2], "none")), roff(cells[3]))
	}
	return out.String()
}

// The man page takes its subcommands from their help, and its keys from the manual.
func TestManPageIsCurrent(t *testing.T) {
	const path, end = "../../packaging/gsh.1", `.\" End of the generated part.`
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := string(content)
	for name, text := range map[string]string{"subcommands": manSubcommands(), "keys": manKeys(t)} {
		start := `.\" Generated ` + name + ": go test ./internal/cli -update\n"
		before, rest, _ := strings.Cut(want, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			t.Fatalf("the man page has no place for the %s", name)
		}
		want = before + start + text + end + after
	}
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if want != string(content) {
		t.Error("packaging/gsh.1 is out of date; run go test ./internal/cli -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
