package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// pages returns the manual's text, by path.
func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func codeBlocks(page, language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}

// exampleProject is where each example starts. Its sudo is a fake.
const (
	exampleStart = `need sandbox git pgrep
chmod 755 $WORK/fake/sudo
env PATH=$WORK/fake:$PATH
gitinit
cp $WORK/edited README.md
cp $WORK/notes notes.txt
`
	exampleProject = `-- project/README.md --
A project.
-- project/src/index.ts --
export {}
-- edited --
A project, with an uncommitted change.
-- notes --
An untracked file.
-- fake/sudo --
#!/bin/sh
`
)

// TestDocsExamples turns each console and toml block into a script.
func TestDocsExamples(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the examples show Linux")
	}
	dir := t.TempDir()
	write := func(name, script string) {
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(script), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for path, page := range pages(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".md")
		blocks := codeBlocks(page, "console")
		if name == "walkthrough" { // its blocks are one story
			blocks = []string{strings.Join(blocks, "")}
		}
		for i, block := range blocks {
			write(fmt.Sprint(name, "-console-", i), exampleStart+sessionScript(block)+exampleProject)
		}
		for i, block := range codeBlocks(page, "toml") {
			// Only the administrator's file, which a test must not write, can lock keys.
			block = regexp.MustCompile(`(?m)^locked = .*`).ReplaceAllString(block, "")
			write(fmt.Sprint(name, "-toml-", i), "env GSH_CONFIG=$WORK/config.toml\nexec gsh policy test\n-- config.toml --\n"+block)
		}
	}
	testscript.Run(t, testscript.Params{Dir: dir, WorkdirRoot: scratch, Setup: setUp, Cmds: commands, RequireExplicitExec: true})
}

// sessionScript runs each "$ " line, and expects the lines below it. Ids differ
// from run to run, and a later line may name the last request's as k7f3.
func sessionScript(block string) (script string) {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	id := regexp.MustCompile(`(gsh approve|gsh undo|--revoke|; request|Undid|Approved|Allowed) \w+`)
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		command, output, _ := strings.Cut(step, "\n")
		pattern := id.ReplaceAllString(regexp.QuoteMeta(strings.TrimRight(output, "\n")), `$1 \w+`)
		pattern = strings.NewReplacer(`\.\.\.`, `(?s:.*)`, "\n", `\n`).Replace(pattern)
		script += "exec sh -c " + quote("{ "+strings.ReplaceAll(command, "k7f3", "$ID")+"; } 2>&1; true") + "\nstdout " + quote(`\A`+pattern+`\n?\z`) + "\n"
		if strings.Contains(output, "`gsh approve k7f3`") {
			script += "request stdout\n"
		}
		if variable, ok := strings.CutPrefix(command, "export "); ok {
			script += "env " + variable + "\n"
		}
		if found := regexp.MustCompile(`\bcd ~(/\S+)`).FindStringSubmatch(command); found != nil {
			script += "cd $HOME" + found[1] + "\n"
		}
	}
	return script
}

func TestDocsLinks(t *testing.T) {
	all := pages(t)
	anchors := func(page string) (found []string) {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
			plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			found = append(found, strings.ReplaceAll(plain, " ", "-"))
		}
		return found
	}
	for path, page := range all {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.md)?(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if text, exists := all[target]; !exists || link[2] != "" && !slices.Contains(anchors(text), link[2]) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
		if name := strings.TrimPrefix(path, "../"); name != "README.md" && !strings.Contains(all["../README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestDocsNameRealFlags(t *testing.T) {
	use := regexp.MustCompile("(?m)(?:^|`)gsh ([a-z]+)((?: [\\w-]+)*)")
	helps := map[string]string{}
	for path, page := range pages(t) {
		for _, found := range use.FindAllStringSubmatch(page, -1) {
			for _, word := range strings.Fields(found[2]) {
				if !strings.HasPrefix(word, "--") {
					continue
				}
				if helps[found[1]] == "" {
					help, _ := exec.Command(gshPath, "help", found[1]).Output()
					helps[found[1]] = string(help)
				}
				if !strings.Contains(helps[found[1]], " "+word+" ") {
					t.Errorf("%s: gsh %s has no %s", path, found[1], word)
				}
			}
		}
	}
}

func TestEveryPromiseNamesATestThatRunsOnBothBackends(t *testing.T) {
	promises := 0
	for row := range strings.Lines(pages(t)["../docs/sandbox.md"]) {
		if strings.Contains(row, "| Holds") {
			// TestDocsLinks checks that it exists.
			if promises++; !strings.Contains(row, "](../testscripts/both/") {
				t.Errorf("no test in %s", row)
			}
		}
	}
	if promises == 0 {
		t.Error("the threat model's table was not found")
	}
}
