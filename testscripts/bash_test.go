//go:build unix

package testscripts

import (
	"os"
	"testing"

	"gsh/internal/dev/bashcases"
)

// The interpreter's own cases come out the same with the guards on.
func TestBash(t *testing.T) {
	bashcases.EachFile(t, "../interp/testdata", func(t *testing.T, _ string, cases []bashcases.Case) {
		work, err := os.MkdirTemp(scratch, "bash")
		if err != nil {
			t.Fatal(err)
		}
		bench := bashcases.Bench{Work: work, Env: scriptEnv(work)}
		defer bench.Run(t, gshPath, `"$GSH" stop`)
		for _, c := range cases {
			bench.Check(t, gshPath, c)
		}
	})
}
