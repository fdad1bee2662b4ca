package testscripts

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["administered"] = useAdministeredGsh }

// administered gives the script a gsh of its own, whose administrator's file is $ADMIN.
func useAdministeredGsh(ts *testscript.TestScript, _ bool, _ []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "administered")
	program, file := filepath.Join(dir, "gsh"), filepath.Join(dir, "config.toml")
	build := exec.Command("go", "build", "-trimpath", "-o", program,
		"-ldflags", "-s -w -X 'gsh/internal/config.administratorFile="+file+"'", "gsh/cmd/gsh")
	if output, err := build.CombinedOutput(); err != nil {
		ts.Fatalf("%v\n%s", err, output)
	}
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))
	ts.Setenv("GSH", program)
	ts.Setenv("ADMIN", file)
}
