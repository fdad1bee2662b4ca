//go:build unix

// Package bashcases reads and runs the interpreter's recorded cases. Each is a
// "#### name" line, a script, a "## output" line, and what bash 5.2 prints on
// both streams, with the status last unless it is 0.
package bashcases

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	caseMark   = "#### "
	outputMark = "## output\n"
	patience   = time.Minute
)

// Case is a script, which can name its own shell as $SH.
type Case struct{ Name, Script, Output string }

// ResetIgnoredSignals keeps the shells under test from inheriting a signal that
// nohup or & has ignored. A caught signal starts at its default in a child.
func ResetIgnoredSignals() {
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
}

// EachFile tests the cases of each file in dir, the files in parallel.
func EachFile(t *testing.T, dir string, test func(t *testing.T, file string, cases []Case)) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.sh"))
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var cases []Case
			for _, text := range strings.Split("\n"+string(content), "\n"+caseMark)[1:] {
				name, text, _ := strings.Cut(text, "\n")
				script, output, _ := strings.Cut(text, outputMark)
				cases = append(cases, Case{name, strings.TrimRight(script, "\n") + "\n", output})
			}
			test(t, file, cases)
		})
	}
}

// Write replaces a file of cases.
func Write(file string, cases []Case) error {
	var texts []string
	for _, c := range cases {
		texts = append(texts, caseMark+c.Name+"\n"+c.Script+outputMark+c.Output)
	}
	return os.WriteFile(file, []byte(strings.Join(texts, "\n")), 0o644)
}

// Bench is where cases run. Work holds the folders project, home and tmp.
type Bench struct {
	Work string
	Env  []string
}

// Run runs a script in an empty project, and returns it as a case's Output.
func (b Bench) Run(t *testing.T, shell, script string) string {
	project := filepath.Join(b.Work, "project")
	entries, _ := os.ReadDir(project) // at first there is none
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(project, entry.Name())); err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{"project", "home", "tmp"} {
		if err := os.MkdirAll(filepath.Join(b.Work, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, shell, "-c", script, "sh")
	command.Dir, command.Env, command.WaitDelay = project, append([]string{"SH=" + shell}, b.Env...), patience
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a case may signal its group
	output, _ := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); status != 0 {
		output = fmt.Appendf(output, "status %d\n", status)
	}
	return strings.ReplaceAll(string(output), b.Work, "$WORK")
}

// Check reports a case for which shell does not print what is recorded.
func (b Bench) Check(t *testing.T, shell string, c Case) {
	got := b.Run(t, shell, c.Script)
	if got == c.Output {
		return
	}
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(c.Output, "\n")
	same := 0
	for same < min(len(gotLines), len(wantLines))-1 && gotLines[same] == wantLines[same] {
		same++
	}
	t.Errorf("%s: from line %d on, %s printed\n%swant\n%s", c.Name, same+1, shell, strings.Join(gotLines[same:], ""), strings.Join(wantLines[same:], ""))
}
