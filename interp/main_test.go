//go:build unix

package interp

import (
	goflag "flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/dev/bashcases"
	"gsh/internal/wire"
)

var update = goflag.Bool("update", false, "record what bash prints for each case")

const helperName = "interp-helper"

// testShell is this test binary, behind a link that makes it the bare interpreter.
var testShell string

func TestMain(m *testing.M) {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	config := Config{Env: os.Environ(), Helper: func(args ...string) Program {
		return Program{Path: self, Args: append([]string{helperName}, args...)}
	}}
	switch name := filepath.Base(os.Args[0]); {
	case name == helperName:
		os.Exit(RunHelper(os.Args[1:], config))
	case !strings.Contains(name, ".test"):
		if config.Invocation, err = ParseInvocation(os.Args); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		config.Files = slices.DeleteFunc(wire.Inherited(), func(fd int) bool { return fd <= 2 })
		os.Exit(runTestShell(config))
	}
	bashcases.ResetIgnoredSignals()
	dir, err := os.MkdirTemp("", "interp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	testShell = filepath.Join(dir, "bash")
	if err := os.Symlink(self, testShell); err != nil {
		panic(err)
	}
	m.Run()
}

func newBench(t *testing.T) bashcases.Bench {
	work, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"HOME=" + work + "/home", "TMPDIR=" + work + "/tmp", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "GORACE=atexit_sleep_ms=0"}
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		env = append(env, "GOCOVERDIR="+dir)
	}
	return bashcases.Bench{Work: work, Env: env}
}

// realBash returns the path of bash 5.2, or "" where the test can do without.
func realBash(t *testing.T) string {
	path, _ := exec.LookPath("bash")
	version, _ := exec.Command(path, "-c", "echo $BASH_VERSION").Output()
	if strings.HasPrefix(string(version), "5.2.") {
		return path
	}
	if *update || os.Getenv("CI") != "" {
		t.Fatalf("the test needs bash 5.2, and this is %q", version)
	}
	return ""
}

func TestCases(t *testing.T) {
	bash := realBash(t)
	bashcases.EachFile(t, "testdata", func(t *testing.T, file string, cases []bashcases.Case) {
		bench := newBench(t)
		for i := range cases {
			if *update {
				cases[i].Output = bench.Run(t, bash, cases[i].Script)
			} else if bash != "" {
				bench.Check(t, bash, cases[i])
			}
			bench.Check(t, testShell, cases[i])
		}
		if *update {
			if err := bashcases.Write(file, cases); err != nil {
				t.Fatal(err)
			}
		}
	})
}
