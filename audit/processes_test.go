//go:build unix

package audit

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var callsEach = flag.Int("calls", 60, "calls by each of the 16 writing processes; the full test makes 2000")

// TestMain doubles as a writer: AUDIT_TEST_WRITER holds a folder, a size and a number of calls.
func TestMain(m *testing.M) {
	job := strings.Split(os.Getenv("AUDIT_TEST_WRITER"), "\n")
	if len(job) != 3 {
		os.Exit(m.Run())
	}
	maxSize, _ := strconv.ParseInt(job[1], 10, 64)
	calls, _ := strconv.Atoi(job[2])
	log, err := Open(job[0], Options{MaxSize: maxSize, Backups: 10_000})
	fmt.Println("ready")
	for i := 0; err == nil && i < 2*calls; i++ {
		err = log.Append(Record{Event: []Event{Start, End}[i%2], Session: strconv.Itoa(os.Getpid()), Call: strconv.Itoa(i)})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func startWriter(t *testing.T, dir string, maxSize, calls int) *exec.Cmd {
	writer := exec.Command(os.Args[0])
	writer.Env = append(os.Environ(), fmt.Sprintf("AUDIT_TEST_WRITER=%s\n%d\n%d", dir, maxSize, calls))
	writer.Stderr = os.Stderr
	ready, err := writer.StdoutPipe()
	must(t, err)
	must(t, writer.Start())
	_, err = ready.Read(make([]byte, 16))
	must(t, err)
	return writer
}

func TestManyProcessesLoseNothing(t *testing.T) {
	const processes = 16
	dir, total := t.TempDir(), 2*processes**callsEach
	var writers []*exec.Cmd
	for range processes {
		writers = append(writers, startWriter(t, dir, total*20, *callsEach))
	}
	// Following while they write and rotate must miss nothing either.
	reader, next := NewReader(dir), map[string]int{}
	for _, writer := range writers {
		must(t, writer.Wait())
		for _, entry := range drain(t, reader) {
			if entry.Call != strconv.Itoa(next[entry.Session]) {
				t.Fatalf("writer %s: got record %s, want %d", entry.Session, entry.Call, next[entry.Session])
			}
			next[entry.Session]++
		}
	}
	followed := 0
	for _, n := range next {
		followed += n
	}
	report := verified(t, dir)
	t.Logf("%d records in %d files", report.Records, report.Files)
	if report.Records != total || followed != total || report.Files < 5 {
		t.Errorf("want %d records; followed %d, verified %+v", total, followed, report)
	}
}

func TestKilledWritersLeaveAGoodLog(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	for range *callsEach / 4 {
		writer := startWriter(t, dir, 8<<10, 1e6)
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		must(t, writer.Process.Kill())
		if err := writer.Wait(); writer.ProcessState.Exited() {
			t.Fatalf("the writer failed by itself: %v", err)
		}
		verified(t, dir)
	}
	fill(t, open(t, dir, Options{}), 1)
	verified(t, dir)
}

// A file size limit fails a write halfway, as a full disk does.
func TestFailedWriteLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir, Options{})
	fill(t, log, 2)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 650, Max: limit.Max}))
	err := log.Append(Record{Event: Start}, Record{Event: End})
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err == nil || !strings.Contains(err.Error(), "cannot write the audit log") {
		t.Errorf("got %v", err)
	}
	fill(t, log, 1)
	if report := verified(t, dir); report.Records != 3 {
		t.Errorf("%+v", report)
	}
}

func TestSyslog(t *testing.T) {
	dir := t.TempDir()
	log := open(t, dir, Options{Syslog: filepath.Join(dir, "s")})
	if fill(t, log, 1); log.SyslogError() == nil {
		t.Error("no error without a daemon")
	}
	daemon, err := net.ListenPacket("unixgram", filepath.Join(dir, "s"))
	must(t, err)
	defer daemon.Close()
	must(t, log.Append(Record{Event: Start, Command: "TOKEN=abc make"}))
	must(t, log.SyslogError())
	must(t, log.Append(Record{Event: End}))
	// The record that the daemon missed comes first, and none comes twice.
	for _, entry := range drain(t, NewReader(dir)) {
		message := make([]byte, 4096)
		n, _, err := daemon.ReadFrom(message)
		must(t, err)
		if got := string(message[:n]); !strings.HasSuffix(got, string(entry.Line)) || strings.Contains(got, "abc make") {
			t.Errorf("got %s, want %s", got, entry.Line)
		}
	}
}
