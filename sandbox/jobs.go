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
	pids, err := askKeepers(dir, list)
	slices.Sort(pids)
	var jobs []Job
	for _, pid := range pids {
		if args := proctree.Args(pid); len(args) > 0 && args[0] != "" {
			jobs = append(jobs, Job{pid, proctree.InnerPid(pid), args})
		}
	}
	return jobs, err
}

// Stop ends the sandboxes whose Home.Dir is dir, and returns how many
// processes were running in them.
func Stop(dir string) (int, error) {
	pids, err := askKeepers(dir, stop)
	return len(pids), err
}

func askKeepers(dir string, request verb) (pids []int, failure error) {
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
		for _, field := range answer.pids {
			if pid, err := strconv.Atoi(field); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids, failure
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
