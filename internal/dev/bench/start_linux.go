package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func systemSuites() []suite {
	return []suite{{"start", benchStart}, {"launch", benchLaunch}, {"relay", benchRelay}, {"gate", benchGate}, {"undo", benchUndo}, {"work", benchWork}, {"network", benchNetwork}}
}

func (b *bench) underBwrap(command string) []string {
	return []string{"bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--bind", b.project, b.project, "--bind", "/tmp", "/tmp", "bash", "-c", command}
}

func benchStart(b *bench) {
	call := b.timer(b.gsh, "-c", "/bin/true")
	bwrap := b.timer(b.underBwrap("/bin/true")...)
	b.compare("a warm call, against bwrap + bash", 1.25, 300, call, bwrap)
	b.compare("a cold call, against bwrap + bash", 3, 40, func() time.Duration {
		b.run(b.gsh, "stop")
		return call()
	}, bwrap)

	large := *b
	large.project, large.env = filepath.Join(b.home, "large"), append(slices.Clip(b.env), "GSH_SESSION=large")
	writeTree(large.project, 100_000)
	large.run("sh", "-c", "git init -q && git add -A")
	defer large.run(b.gsh, "stop")
	b.compare("in 100,000 files, against in none", 1.1, 300, large.timer(b.gsh, "-c", "/bin/true"), call)

	const limit = 40 << 20
	resident := b.residentDuringCall()
	b.report("all processes' memory in a call, against its limit", megabytes(resident), megabytes(limit), float64(resident)/limit, 1)
}

// residentDuringCall adds up the supervisor, the shell, the keeper and its init.
// Pages that they share count for each.
func (b *bench) residentDuringCall() (total int64) {
	call := b.command(b.gsh, "-c", "/bin/true; echo; read")
	input, err := call.StdinPipe()
	must(err)
	output, err := call.StdoutPipe()
	must(err)
	must(call.Start())
	_, _ = output.Read(make([]byte, 1))
	shell := childrenOf(call.Process.Pid)[0]
	pids := []int{call.Process.Pid, shell}
	namespace, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", shell))
	others, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range others {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if other, _ := os.Readlink(dir + "/ns/pid"); other == namespace && pid != shell {
			pids = append(pids, pid, int(statusField(pid, "PPid")))
		}
	}
	for _, pid := range pids {
		total += statusField(pid, "VmRSS") << 10
	}
	input.Close()
	_ = call.Wait() // read fails at the end of its input
	return total
}

func childrenOf(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(word)
			children = append(children, child)
		}
	}
	return children
}

func statusField(pid int, name string) (value int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &value) // a process that has gone counts for nothing
	return value
}

func writeTree(root string, files int) {
	for i := range files {
		dir := filepath.Join(root, fmt.Sprint("d", i/100))
		if i%100 == 0 {
			must(os.MkdirAll(dir, 0o755))
		}
		must(os.WriteFile(filepath.Join(dir, fmt.Sprint("f", i)), []byte(strings.Repeat(fmt.Sprintln("line", i), 50)), 0o644))
	}
}
