package proctree

import (
	"os/exec"
	"testing"
)

func TestAProcessKeepsItsMarkThroughExec(t *testing.T) {
	const mark = "a mark that is long enough"
	const again = `exec sh -c "$0" "$0"`
	restless := exec.Command("sh", "-c", again, again)
	restless.Env = []string{"PATH=/usr/bin:/bin", "MARK=" + mark}
	if err := restless.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = restless.Process.Kill(), restless.Wait() }()
	marked := Carrying(mark)
	for i := range 2000 {
		if !marked(restless.Process.Pid) {
			t.Fatalf("the mark is missing at look %d", i)
		}
	}
}
