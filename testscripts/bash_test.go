package testscripts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The files in bash/ hold cases for the interpreter. Each is a "#### name"
// line, a script, a "## output" line, and what bash 5.2 prints on both streams.
// `go test ./testscripts -run TestBash -update` records that.
const (
	caseMark   = "#### "
	outputMark = "## output\n"
)

func TestBash(t *testing.T) {
	version, _ := exec.Command("bash", "-c", "echo $BASH_VERSION").Output()
	replays := strings.HasPrefix(string(version), "5.2.")
	if !replays && (*update || os.Getenv("CI") != "") {
		t.Fatalf("the cases need bash 5.2, and this is %q", version)
	}
	files, _ := filepath.Glob("bash/*.sh")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			replayFile(t, file, replays)
		})
	}
}

func replayFile(t *testing.T, file string, againstBash bool) {
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	work, err := os.MkdirTemp(scratch, "bash")
	if err != nil {
		t.Fatal(err)
	}
	defer runCase(t, gshPath, work, `"$GSH" stop`)
	var recorded strings.Builder
	for _, text := range strings.Split("\n"+string(content), "\n"+caseMark)[1:] {
		name, text, _ := strings.Cut(text, "\n")
		script, want, _ := strings.Cut(text, outputMark)
		if againstBash {
			if got := runCase(t, "bash", work, script); *update {
				want = got
			} else if got != want {
				t.Errorf("%s: bash printed\n%s\nand the file says\n%s", name, got, want)
			}
		}
		if got := runCase(t, gshPath, work, script); got != want {
			t.Errorf("%s:\n%s\ngsh printed\n%s\nwant\n%s", name, script, got, want)
		}
		recorded.WriteString("\n" + caseMark + name + "\n" + strings.TrimRight(script, "\n") + "\n" + outputMark + want)
	}
	if *update {
		if err := os.WriteFile(file, []byte(recorded.String()[1:]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// runCase runs a script in an empty folder, and adds the status unless it is 0.
func runCase(t *testing.T, shell, work, script string) string {
	project := filepath.Join(work, "project")
	entries, _ := os.ReadDir(project)
	for _, entry := range entries {
		removeTree(filepath.Join(project, entry.Name()))
	}
	for _, dir := range []string{"project", "home", "tmp"} {
		if err := os.MkdirAll(filepath.Join(work, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, shell, "-c", script, "sh")
	command.Dir, command.Env = project, append(scriptEnv(work), "SH="+shell)
	output, _ := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); status != 0 {
		output = fmt.Appendf(output, "status %d\n", status)
	}
	return strings.ReplaceAll(string(output), work, "$WORK")
}
