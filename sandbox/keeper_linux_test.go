package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/proctree"
)

func withEachBackend(t *testing.T, test func(*site)) {
	for _, backend := range []Backend{Off, Namespaces} {
		t.Run(string(backend), func(t *testing.T) { test(newSite(t, backend)) })
	}
}

func (s *site) awaitJobs(want ...string) {
	s.Helper()
	s.eventually(strings.Join(want, ", "), func() bool { return slices.Equal(slices.Sorted(slices.Values(s.jobs())), want) })
}

// keeper returns the process that answers at the site's only socket.
func (s *site) keeper() proctree.Process {
	s.Helper()
	sockets, _ := filepath.Glob(filepath.Join(s.profile.Home.Dir, "*"+socketSuffix))
	if len(sockets) != 1 {
		s.Fatalf("sockets: %q", sockets)
	}
	contact, err := dial(strings.TrimSuffix(sockets[0], socketSuffix))
	s.must(err)
	defer contact.Close()
	s.must(unix.SetsockoptInt(contact.FD(), unix.SOL_SOCKET, unix.SO_PASSCRED, 1))
	s.must(contact.send(message{verb: list, token: contact.token}))
	control := make([]byte, 64)
	_, size, _, _, err := unix.Recvmsg(contact.FD(), make([]byte, 1), control, 0)
	s.must(err)
	controls, err := unix.ParseSocketControlMessage(control[:size])
	s.must(err)
	sender, err := unix.ParseUnixCredentials(&controls[0])
	s.must(err)
	keeper, ok := proctree.Find(int(sender.Pid))
	if !ok || proctree.Args(keeper.Pid)[0] != keeperName {
		s.Fatalf("process %d is not a keeper", sender.Pid)
	}
	return keeper
}

func TestWaitReportsStopsAndSignals(t *testing.T) {
	withEachBackend(t, func(s *site) {
		process := s.start(s.profile, "kill -STOP $$; exit 7")
		defer process.Release()
		for _, want := range []State{{Signal: syscall.SIGSTOP, Stopped: true}, {Code: 7}} {
			if got, err := process.Wait(); got != want || err != nil {
				s.Fatalf("got %+v, %v; want %+v", got, err, want)
			}
			_ = process.Signal(syscall.SIGCONT)
		}
	})
}

func TestOnlyTheGivenDescriptorsArePassed(t *testing.T) {
	withEachBackend(t, func(s *site) {
		inherited, err := unix.Open(os.DevNull, unix.O_RDONLY, 0)
		s.must(err)
		defer unix.Close(inherited)
		s.expect("ls /proc/$$/fd", "1\n2")
	})
}

func TestEndSparesEarlierJobs(t *testing.T) {
	withEachBackend(t, func(s *site) {
		s.run("sleep 61 >/dev/null 2>&1 &")
		process := s.start(s.profile, "trap '' TERM; (setsid sleep 62 &); exec env -i sleep 63")
		s.awaitJobs(map[Backend][]string{Off: {"sleep 61", "sleep 62"}, Namespaces: {"sleep 61", "sleep 62", "sleep 63"}}[s.profile.Backend]...)
		if members := process.Members(); len(members) != 2 {
			s.Errorf("members: %v", members)
		}
		process.End(10 * time.Millisecond)
		if state, _ := process.Wait(); state.Signal != syscall.SIGKILL || process.Release() {
			s.Errorf("state %+v, or jobs remain", state)
		}
		s.awaitJobs("sleep 61")
	})
}

func TestACallerThatDiesTakesItsTreeAlong(t *testing.T) {
	withEachBackend(t, func(s *site) {
		s.run("sleep 61 >/dev/null 2>&1 &")
		process := s.start(s.profile, "(setsid sleep 62 &); exec sleep 63")
		s.awaitJobs("sleep 61", "sleep 62", "sleep 63")
		s.must(unix.Shutdown(process.keeper.FD(), unix.SHUT_RDWR))
		s.awaitJobs("sleep 61")
		_, _ = process.Wait()
	})
}

func TestReleaseReportsJobsAndStopEndsThem(t *testing.T) {
	withEachBackend(t, func(s *site) {
		for _, script := range []string{"true", "sleep 61 &", "true"} {
			process := s.start(s.profile, script)
			_, _ = process.Wait()
			if got := process.Release(); got != strings.HasSuffix(script, "&") {
				s.Errorf("%s: lingering is %v", script, got)
			}
		}
		s.awaitJobs("sleep 61")
		jobs, _ := Jobs(s.profile.Home.Dir)
		job, _ := proctree.Find(jobs[0].Pid)
		if count, err := Stop(s.profile.Home.Dir); count != 1 || err != nil || job.Alive() {
			s.Errorf("stopped %d, %v; alive: %v", count, err, job.Alive())
		}
	})
}

const showNamespaces = "readlink /proc/self/ns/net /proc/self/ns/pid"

func TestRacingFirstCallsShareOneSandbox(t *testing.T) {
	s := newSite(t, Namespaces)
	s.profile.Home.Dir = s.path("state/" + strings.Repeat("long", 30))
	outputs := make([]string, 6)
	var calls sync.WaitGroup
	for i := range outputs {
		calls.Go(func() { outputs[i], _ = s.try(s.profile, showNamespaces) })
	}
	calls.Wait()
	if distinct := slices.Compact(outputs); len(distinct) != 1 || distinct[0] == "" {
		t.Errorf("namespaces: %q", distinct)
	}
}

func TestOtherSettingsGetAnotherSandbox(t *testing.T) {
	s := newSite(t, Namespaces)
	first := strings.Fields(s.run(showNamespaces))
	s.profile.Apart = true
	if apart := strings.Fields(s.run(showNamespaces)); apart[0] != first[0] || apart[1] == first[1] {
		t.Errorf("apart: %q, after %q", apart, first)
	}
	s.profile.Apart, s.profile.Home.Settings = false, "other"
	if other := strings.Fields(s.run(showNamespaces)); other[0] == first[0] || other[1] == first[1] {
		t.Errorf("other settings: %q, after %q", other, first)
	}
}

func TestAKilledKeeperEndsItsJobsAndIsReplaced(t *testing.T) {
	s := newSite(t, Namespaces)
	s.run("sleep 61 >/dev/null 2>&1 &")
	s.awaitJobs("sleep 61")
	jobs, _ := Jobs(s.profile.Home.Dir)
	job, _ := proctree.Find(jobs[0].Pid)
	s.must(unix.Kill(s.keeper().Pid, unix.SIGKILL))
	s.expect("echo again", "again")
	s.eventually("the job to end", func() bool { return !job.Alive() })
}

func TestTheKeeperLeavesWithItsWorkspace(t *testing.T) {
	s := newSite(t, Namespaces)
	s.run("sleep 61 >/dev/null 2>&1 &")
	keeper := s.keeper()
	s.must(os.RemoveAll(s.path("work")))
	s.eventually("the keeper to leave", func() bool { return !keeper.Alive() })
	if left, _ := os.ReadDir(s.profile.Home.Dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestTheKeeperIgnoresCallersWithoutItsToken(t *testing.T) {
	s := newSite(t, Off)
	s.run("true")
	keeper, err := dial(addressOf(&s.profile, ownIdentity()))
	s.must(err)
	defer keeper.Close()
	keeper.token = ""
	if answer, err := keeper.ask(message{verb: join}); err == nil {
		t.Errorf("it answered %+v", answer)
	}
}

func TestACallRunsWhereNoStateCanBeKept(t *testing.T) {
	s := newSite(t, Namespaces)
	s.profile.Home.Dir = s.path("work/file/state")
	s.expect("echo ran", "ran")
}

func TestAnUnavailableBackendRunsNothing(t *testing.T) {
	s := newSite(t, Off)
	s.profile.Backend = Seatbelt
	if _, err := s.try(s.profile, "touch ran"); err == nil || !strings.Contains(err.Error(), `backend = "auto"`) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(s.path("work/ran")); err == nil {
		t.Error("the command ran")
	}
}
