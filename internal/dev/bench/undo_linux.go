package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// trackedFiles is the size of the repository. The work is a share of it.
const trackedFiles = 20_000

// benchUndo prices the saving of tracked files.
func benchUndo(b *bench) {
	small := b.timeTrackedWork(trackedFiles/10, 5, false)
	large := b.timeTrackedWork(trackedFiles, 7, true)
	for i, name := range [...]string{"sed -i", "rm -r", "the checkout"} {
		// Were it to grow with files changed times files tracked, this would be 100.
		b.report(name+" at ten times the size", milliseconds(large[i]), milliseconds(small[i]), float64(large[i])/float64(small[i]), 12)
	}

	sizes := map[string]int64{"large": 500 << 20, "small": 1 << 10}
	for _, work := range [...]struct{ name, command string }{{"removing", "rm %s"}, {"renaming", "mv %s moved"}} {
		timer := func(name string) func() time.Duration {
			return func() time.Duration {
				b.run("rm", "-f", "moved")
				b.run("fallocate", "-l", fmt.Sprint(sizes[name]), name)
				defer b.run(b.gsh, "undo", "--session", "--forget")
				return b.run(b.gsh, "-c", fmt.Sprintf(work.command, name))
			}
		}
		b.compare(work.name+" a 500 MB file, against a 1 KB one", 1.1, 31, timer("large"), timer("small"))
	}
}

// timeTrackedWork returns gsh's times for three kinds of work in a new repository.
func (b *bench) timeTrackedWork(files, rounds int, reported bool) (times [3]time.Duration) {
	must(os.RemoveAll(b.project))
	writeTree(filepath.Join(b.project, "kept"), files/4)
	writeTree(filepath.Join(b.project, "removed"), files/4)
	writeTree(filepath.Join(b.project, "switched"), files/2)
	b.run("bash", "-ec", `git init -qb one; git config user.name bench; git config user.email bench@example.com; git config gc.auto 0
		git add -A; git commit -qm one; git checkout -qb two; find switched -type f -exec sed -i s/line/other/ {} +
		git commit -qam two; git checkout -q one; git gc -q`)
	for i, work := range [...]struct {
		name           string
		target         float64
		command, reset string
	}{
		{fmt.Sprintf("sed -i on %d", files/20), 2.5, fmt.Sprintf("git ls-files kept | head -%d | xargs sed -i s/line/other/", files/20), "git checkout -q ."},
		{fmt.Sprintf("rm -r of %d", files/4), 3, "rm -r removed", "git checkout -q ."},
		{fmt.Sprintf("a checkout that changes %d", files/2), 1.6, "git checkout -q two", "git checkout -q one"},
	} {
		var own []time.Duration
		timer := func(shell string) func() time.Duration {
			return func() time.Duration {
				// A person's files are on the disk, and older than git's index.
				b.run("bash", "-c", "sync -f .; sleep 1; git status -s")
				took := b.run(shell, "-c", work.command)
				if b.run("bash", "-c", work.reset); shell == b.gsh {
					own = append(own, took)
				}
				return took
			}
		}
		if reported {
			b.compare(fmt.Sprintf("%s of %d tracked files, against bash", work.name, files), work.target, rounds, timer(b.gsh), timer("bash"))
		}
		for len(own) < rounds {
			timer(b.gsh)()
		}
		times[i] = median(own)
	}
	return times
}
