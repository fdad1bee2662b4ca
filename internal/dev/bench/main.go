// Bench measures gsh beside a peer in the same run, and prints each ratio with
// its target. It is what `make bench` runs.
//
// Usage: bench GSH [SUITE...]
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"
)

type suite struct {
	name string
	run  func(*bench)
}

// bench is one suite's scratch machine: a home, and a git repository to work in.
type bench struct {
	gsh, home, project string
	env                []string
	missed             *int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: bench GSH [SUITE...]")
	}
	gsh, err := filepath.Abs(os.Args[1])
	must(err)
	missed := 0
	for _, s := range append([]suite{{"shell", benchShell}, {"policy", benchPolicy}}, systemSuites()...) {
		if chosen := os.Args[2:]; len(chosen) == 0 || slices.Contains(chosen, s.name) {
			fmt.Printf("\n%-58s %10s %10s %7s %7s\n", s.name, "gsh", "peer", "ratio", "target")
			runSuite(s, gsh, &missed)
		}
	}
	if missed > 0 {
		log.Fatalf("\n%d figures missed their targets", missed)
	}
}

func runSuite(s suite, gsh string, missed *int) {
	// Linux counts this process's peak of memory as each child's too, so forget the last suite's.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // only Linux has it
	cache, err := os.UserCacheDir()
	must(err)
	must(os.MkdirAll(cache, 0o755))
	root, err := os.MkdirTemp(cache, "gsh-bench")
	must(err)
	defer os.RemoveAll(root)
	// As make install copies it. How a file was written decides how it is mapped, and so its time and memory.
	installed := filepath.Join(root, "gsh")
	must(exec.Command("cp", gsh, installed).Run())
	gsh = installed
	b := &bench{gsh: gsh, home: filepath.Join(root, "home"), project: filepath.Join(root, "project"), missed: missed}
	b.env = []string{"HOME=" + b.home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "GSH_SESSION=bench", "GSH_TIMEOUT=0"}
	must(os.Mkdir(b.home, 0o755))
	must(os.Mkdir(b.project, 0o755))
	b.run("git", "init", "-q")
	defer func() { _ = b.command(gsh, "stop").Run() }()
	s.run(b)
}

func (b *bench) command(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Env, command.Stderr = b.project, b.env, os.Stderr
	return command
}

// run times one command, which must succeed.
func (b *bench) run(argv ...string) time.Duration {
	took, _ := b.measure(argv...)
	return took
}

// measure is run, and also returns the peak of memory in bytes.
func (b *bench) measure(argv ...string) (time.Duration, int64) {
	command := b.command(argv...)
	start := time.Now()
	if err := command.Run(); err != nil {
		log.Fatalf("%q: %v", argv, err)
	}
	return time.Since(start), peakMemory(command.ProcessState)
}

// timer returns a measurement of one command, for compare.
func (b *bench) timer(argv ...string) func() time.Duration {
	return func() time.Duration { return b.run(argv...) }
}

// compare reports the median times, and the median of the rounds' ratios. The
// two sides take turns, after a warm-up, so that both meet the same load on the machine.
func (b *bench) compare(name string, target float64, rounds int, subject, peer func() time.Duration) {
	var subjects, peers []time.Duration
	for range rounds + 1 {
		subjects, peers = append(subjects, subject()), append(peers, peer())
	}
	ratios := make([]float64, rounds)
	for i := range ratios {
		ratios[i] = float64(subjects[i+1]) / float64(peers[i+1])
	}
	b.report(name, milliseconds(median(subjects[1:])), milliseconds(median(peers[1:])), median(ratios), target)
}

// noTarget marks a figure that is only shown.
const noTarget = 0

// report prints one row. A limit with no peer, such as a memory cap, is given
// as the peer, with a target of 1.
func (b *bench) report(name, own, other string, ratio, target float64) {
	verdict := fmt.Sprintf("%7.2f", target)
	if target == noTarget {
		verdict = ""
	} else if ratio > target {
		verdict += "  MISSED"
		*b.missed++
	}
	fmt.Printf("  %-56s %10s %10s %7.2f %s\n", name, own, other, ratio, verdict)
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) string {
	return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20)) }

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
