//go:build unix

package wire

import (
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"gsh/internal/wire/codec"
)

func connected(t *testing.T) (*Conn, *Conn) {
	near, fd, err := Pair()
	if err != nil {
		t.Fatal(err)
	}
	far := NewConn(fd)
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

func TestLargeRequestArrivesWithItsDescriptor(t *testing.T) {
	near, far := connected(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	sent := Request{
		Kind: Run, Traits: Startup | ToCaller, Flags: -7, Umask: 0o22, Status: 3, Jobs: 4, Signal: 15, Text: strings.Repeat("\xff\x00", 1<<20),
		Args: []string{"a", ""}, Descriptors: []int{63},
	}
	go func() {
		if err := near.Send(&sent, int(writer.Fd())); err != nil {
			t.Error(err)
		}
		writer.Close()
	}()
	var got Request
	fds, err := far.Receive(&got)
	if err != nil || len(fds) != 1 || !reflect.DeepEqual(got, sent) {
		t.Fatalf("got %d descriptors and args %q, error %v", len(fds), got.Args, err)
	}
	passed := os.NewFile(uintptr(fds[0]), "passed")
	_, _ = passed.WriteString("through")
	passed.Close()
	if text, _ := io.ReadAll(reader); string(text) != "through" {
		t.Errorf("read %q through the passed descriptor", text)
	}
}

func TestDamagedMessagesAreErrors(t *testing.T) {
	whole := codec.Append(nil, &Request{Kind: Command, Dir: "/w", Args: []string{"ls", "-l"}})
	for size := range whole {
		if codec.Decode(whole[:size], new(Request)) == nil {
			t.Errorf("accepted the first %d of %d bytes", size, len(whole))
		}
	}
	random := rand.NewChaCha8([32]byte{})
	for range 2000 {
		noise := make([]byte, 12)
		_, _ = random.Read(noise)
		var got Request
		if _ = codec.Decode(noise, &got); len(got.Args) > len(noise) {
			t.Fatalf("%x claimed %d arguments", noise, len(got.Args))
		}
	}
}
