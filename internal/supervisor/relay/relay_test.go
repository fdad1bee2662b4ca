//go:build unix

package relay

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"gsh/internal/sensitive"
)

func madeUp() []sensitive.Value { return valuesOf("made-up-1") }

// start relays to one file, and returns the command's end.
func start(t *testing.T, caller *os.File, options Options) (*Relay, int) {
	fd := int(caller.Fd())
	r, inlets, err := Start(fd, fd, options)
	if err != nil {
		t.Fatal(err)
	}
	unix.Close(inlets[1])
	t.Cleanup(func() { caller.Close() })
	return r, inlets[0]
}

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close() })
	return reader, writer
}

func write(t *testing.T, fd int, text string) {
	if err := WriteAll(fd, []byte(text)); err != nil {
		t.Error(err)
	}
}

func TestAPromptThatEndsLikeASecretArrives(t *testing.T) {
	reader, writer := pipe(t)
	_, inlet := start(t, writer, Options{Secrets: madeUp})
	defer unix.Close(inlet)
	write(t, inlet, "choose m")
	if _, err := io.ReadFull(reader, make([]byte, len("choose m"))); err != nil {
		t.Fatal(err)
	}
}

func TestACallerThatDoesNotBlockLosesNothing(t *testing.T) {
	reader, writer := pipe(t)
	fd := int(writer.Fd())
	r, inlet := start(t, writer, Options{Secrets: madeUp})
	if err := unix.SetNonblock(fd, true); err != nil {
		t.Fatal(err)
	}
	const lines = 100_000
	go func() {
		write(t, inlet, strings.Repeat("a made-up-1\n", lines))
		unix.Close(inlet)
		r.Detach()
		writer.Close()
	}()
	if got, _ := io.ReadAll(reader); string(got) != strings.Repeat("a [secret:A]\n", lines) {
		t.Errorf("got %d bytes: %.40q", len(got), got)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	readOnly, err := os.Open("relay.go")
	if err != nil {
		t.Fatal(err)
	}
	r, inlet := start(t, readOnly, Options{})
	write(t, inlet, "lost")
	unix.Close(inlet)
	if losses := r.Settle(); len(losses) != 1 || losses[0].Err == nil {
		t.Errorf("losses: %+v", losses)
	}
}

func TestTheLimitStartsAfreshAndTheTailIsMasked(t *testing.T) {
	reader, writer := pipe(t)
	r, inlet := start(t, writer, Options{Secrets: madeUp, MaxSize: 4})
	for range 2 {
		write(t, inlet, "one\nmade-up-1\n")
		if losses := r.Settle(); len(losses) != 1 || losses[0].Tail != "[secret:A]" || losses[0].Dropped != 11 {
			t.Errorf("losses: %+v", losses)
		}
	}
	r.Note("gsh: made-up-1\n")
	unix.Close(inlet)
	r.Detach()
	writer.Close()
	if got, _ := io.ReadAll(reader); string(got) != "one\none\ngsh: [secret:A]\n" {
		t.Errorf("got %q", got)
	}
}

func TestAJobsFileKeepsTheLatestOutput(t *testing.T) {
	_, writer := pipe(t)
	options := Options{Secrets: madeUp, MaxSize: 2 * chunkSize}
	r, inlet := start(t, writer, options)
	pipes := r.Detach()
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	go func() {
		write(t, inlet, strings.Repeat("early\n", chunkSize)+"made-up-1\n")
		unix.Close(inlet)
	}()
	ToFile(pipes, int(file.Fd()), options)
	content, _ := io.ReadAll(file)
	if got := string(content); len(got) > 2*chunkSize || !strings.HasPrefix(got, restarted) || !strings.HasSuffix(got, "[secret:A]\n") {
		t.Errorf("got %d bytes: %.100q", len(got), got)
	}
}
