package policy

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gsh/policy/internal/packs"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/rules.md")

const (
	referenceFile = "../docs/rules.md"
	referenceMark = "<!-- The rest is generated from the rules: go test ./policy -update -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	content, err := os.ReadFile(referenceFile)
	introduction, _, found := strings.Cut(string(content), referenceMark)
	if err != nil || !found {
		t.Fatalf("%s lacks its mark: %v", referenceFile, err)
	}
	want := introduction + referenceMark + reference()
	if *update {
		err = os.WriteFile(referenceFile, []byte(want), 0o644)
	} else if want != string(content) {
		t.Error("docs/rules.md is out of date; run go test ./policy -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func codeList(texts []string) string { return "`" + strings.Join(texts, "`, `") + "`" }

func programsOf(forms []packs.Form) (programs []string) {
	for _, form := range forms {
		programs = append(programs, form.Program)
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

func reference() string {
	var out strings.Builder
	for _, pack := range packs.All {
		fmt.Fprintf(&out, "\n## %s\n", pack.Name)
		for _, rule := range pack.Rules {
			action := "Asks"
			if rule.Deny {
				action = "Denies"
			}
			fmt.Fprintf(&out, "\n### `%s`\n\n%s\n\n", rule.ID, strings.TrimSpace(action+": "+rule.Reason+". "+rule.Covers))
			if rule.NeedsReach {
				out.WriteString("- Only for a program that [could reach a service](#services)\n")
			}
			if programs := programsOf(rule.Forms); len(programs) > 1 {
				fmt.Fprintf(&out, "- Programs: %s\n", strings.Join(programs, ", "))
			}
			fmt.Fprintf(&out, "- Instead: %s\n- Stops: %s\n- Passes: %s\n", rule.Instead, codeList(rule.Match), codeList(rule.NoMatch))
		}
	}
	out.WriteString("\n## Ready-made grants\n\nEach is off until you approve it. Only what exists on your machine is granted.\n\n| Id | For | Gives |\n|---|---|---|\n")
	for _, ready := range packs.ReadyGrants {
		var gives []string
		add := func(when bool, text string) {
			if when {
				gives = append(gives, text)
			}
		}
		add(ready.NoSandbox, "running outside the sandbox")
		add(ready.EnvFiles, "the project's `.env` files")
		add(ready.UsualHosts, "your registries and remotes")
		add(ready.Hosts != "", codeList(strings.Fields(ready.Hosts)))
		add(ready.Logins != "", "the [logins](credentials.md#your-tools-logins) "+codeList(strings.Fields(ready.Logins)))
		if ready.Logins != "" {
			ready.Read, ready.Env = nil, ""
		}
		add(len(ready.Read) > 0, "reading "+codeList(ready.Read)+" at home")
		add(len(ready.Write) > 0, "writing "+codeList(ready.Write)+" at home")
		add(ready.Env != "", codeList(strings.Fields(ready.Env)))
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", ready.ID, cmp.Or(strings.Join(ready.Commands, ", "), "Certain commands of "+strings.Join(programsOf(ready.Forms), ", ")), strings.Join(gives, "; "))
	}
	return out.String()
}
