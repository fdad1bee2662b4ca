package gate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
)

// Perl installs its handlers without SA_RESTART, as Python does.
const signalledWhileQueued = `
perl -e '$SIG{USR1} = sub {}; open my $pid, ">", "pid"; print $pid $$; close $pid;
	select undef, undef, undef, 0.01 until -e "busy";
	print mkdir("made") ? "made" : $!' &
until [ -s pid ]; do :; done
uname >/dev/null; wait`

func TestASignalSparesACallQueuedBehindASlowOne(t *testing.T) {
	needPerl(t)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0); errno == unix.EINVAL {
		t.Skip("needs Linux 5.19")
	}
	r := newRecorder(t)
	var perl gate.Process
	r.onExec = func(exec gate.Exec) gate.Reply {
		switch filepath.Base(exec.Path) {
		case "perl":
			perl = exec.Process
		case "uname":
			if err := os.WriteFile(filepath.Join(r.root, "busy"), nil, 0o600); err != nil {
				t.Error(err)
			}
			time.Sleep(time.Second)
			_ = unix.Kill(int(perl), unix.SIGUSR1)
			time.Sleep(100 * time.Millisecond)
		}
		return gate.Proceed()
	}
	if output := r.run(&gate.Listener{}, signalledWhileQueued); output != "made" {
		t.Errorf("output %q", output)
	}
}

func needPerl(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip(err)
	}
}
