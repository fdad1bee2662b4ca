//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/proctree"
)

// Jobs lists what runs in the sandboxes whose Home.Dir is dir. Like Stop, it
// leaves out a call that this process's parent has started and not released.
func Jobs(dir string) ([]Job, error) {
	answers, err := askKeepers(dir, list)
	pids := pidsIn(answers)
	slices.Sort(pids)
	addresses := map[int][]string{}
	if err == nil {
		answers, _ = askKeepers(dir, listServers) // a keeper of an earlier release hangs up
	}
	for _, answer := range answers {
		for _, server := range answer.servers {
			addresses[server.Pid] = append(addresses[server.Pid], server.Address)
		}
	}
	var jobs []Job
	for _, pid := range pids {
		if args := proctree.Args(pid); len(args) > 0 && args[0] != "" {
			jobs = append(jobs, Job{pid, proctree.InnerPid(pid), args, addresses[pid]})
		}
	}
	return jobs, err
}

// Stop ends the sandboxes whose Home.Dir is dir, and returns how many
// processes were running in them.
func Stop(dir string) (int, error) {
	answers, err := askKeepers(dir, stop)
	return len(pidsIn(answers)), err
}

func pidsIn(answers []message) (pids []int) {
	for _, answer := range answers {
		for _, field := range answer.pids {
			if pid, err := strconv.Atoi(field); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func askKeepers(dir string, request verb) (answers []message, failure error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		address, ok := strings.CutSuffix(filepath.Join(dir, entry.Name()), socketSuffix)
		if !ok {
			continue
		}
		keeper, err := dialOrForget(address)
		if err != nil {
			continue
		}
		answer, err := keeper.ask(message{verb: request, caller: strconv.Itoa(os.Getppid())})
		keeper.Close()
		if errors.Is(err, unix.EAGAIN) {
			failure = fmt.Errorf("the keeper at %s does not answer", address+socketSuffix)
		}
		answers = append(answers, answer)
	}
	return answers, failure
}

// dialOrForget also removes the files of a keeper that was killed.
func dialOrForget(address string) (contact, error) {
	defer lockHome(filepath.Dir(address))()
	keeper, err := dial(address)
	if errors.Is(err, unix.ECONNREFUSED) {
		removeAddress(address)
	}
	return keeper, err
}
