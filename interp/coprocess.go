//go:build unix

package interp

import (
	"slices"
	"strconv"

	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// coprocess is a job with two pipes to the shell, whose numbers are in an array.
type coprocess struct {
	name    string
	job     *job
	pipes   [2]*files.File
	numbers [2]int
}

func (sh *shell) startCoprocess(s *tree.Stmt, c *tree.Coproc) {
	fromJob, output := sh.connect(true)
	input, toJob := sh.connect(true)
	fromJob.Private, toJob.Private = true, true
	sh.startJob(s, tree.List{c.Stmt}, input, output)
	started := coprocess{name: c.Name, job: sh.jobs[len(sh.jobs)-1], pipes: [2]*files.File{fromJob, toJob}}
	var numbers []string
	for i, pipe := range started.pipes {
		started.numbers[i] = sh.files.Free(63-3*i, -1)
		sh.files.Set(started.numbers[i], pipe)
		numbers = append(numbers, strconv.Itoa(started.numbers[i]))
	}
	others := slices.DeleteFunc(slices.Clone(sh.coprocesses), func(old coprocess) bool { return old.name == c.Name })
	sh.coprocesses = append(others, started)
	sh.status = statusOf(sh.setArray(c.Name, numbers) && sh.set(c.Name+"_PID", strconv.Itoa(sh.lastJob)))
}

// closeCoprocesses takes away the pipes and variables of those that have been waited for.
func (sh *shell) closeCoprocesses() {
	var left []coprocess
	for _, c := range sh.coprocesses {
		if c.job.owner != sh || slices.Contains(sh.jobs, c.job) {
			left = append(left, c)
			continue
		}
		for i, number := range c.numbers {
			if sh.files.Get(number) == c.pipes[i] {
				sh.files.Set(number, nil)
			}
		}
		sh.unset(sh.resolve(c.name, nil))
		sh.unset(sh.resolve(c.name+"_PID", nil))
	}
	sh.coprocesses = left
}

// noteClosed shows in a coprocess's array that one of its pipes has been moved.
func (sh *shell) noteClosed(number int) {
	for _, c := range sh.coprocesses {
		if at := slices.Index(c.numbers[:], number); at >= 0 {
			sh.assign(c.name, tree.NewSubscript(strconv.Itoa(at)), "-1", false)
		}
	}
}
