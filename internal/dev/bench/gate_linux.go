package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// benchGate prices the gate and undo on real work.
func benchGate(b *bench) {
	both := func(name string, target float64, rounds int, script string) {
		b.compare(name+", against bash", target, rounds, b.timer(b.gsh, "-c", script), b.timer("bash", "-c", script))
	}
	must(os.WriteFile(filepath.Join(b.project, "go.mod"), []byte("module bench\n\ngo 1.21\n"), 0o644))
	must(os.WriteFile(filepath.Join(b.project, "main.go"), []byte("package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println() }\n"), 0o644))
	both("a cold go build", 1.1, 3, `export GOCACHE=$(mktemp -d); go build -buildvcs=false -o /dev/null . && rm -r "$GOCACHE"`)

	// Go's own source is a real tree of about 12,000 files.
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(err)
	goRoot := strings.TrimSpace(string(root))
	b.run("tar", "cf", "../home/go.tar", "-C", goRoot, "src")
	b.run("gzip", "-k", "../home/go.tar")
	both("unpacking and removing Go's source", 2, 7, "tar xf ~/go.tar.gz && rm -rf src")
	both("  the same from an uncompressed archive", noTarget, 7, "tar xf ~/go.tar && rm -rf src")
	b.run("tar", "xf", "../home/go.tar")
	both("grep -r in Go's source", 1.1, 41, "! grep -rE 'absent[0-9]+word' src")

	unpack := func(files int) string {
		archive := filepath.Join(b.home, fmt.Sprint(files, ".tar"))
		writeTree(filepath.Join(b.home, "tree"), files)
		b.run("tar", "cf", archive, "-C", b.home, "tree")
		return "tar xf " + archive + " && rm -r tree"
	}
	few, many := unpack(10_000), unpack(100_000)
	both("unpacking and removing 10,000 tiny files", noTarget, 5, few)
	_, small := b.measure(b.gsh, "-c", few)
	_, large := b.measure(b.gsh, "-c", many)
	b.report("memory for 100,000 files, against 10,000", megabytes(large), megabytes(small), float64(large)/float64(small), 1.5)
}
