//go:build unix

package sandbox

import (
	"reflect"
	"testing"

	"golang.org/x/sys/unix"

	"gsh/internal/wire"
)

// A keeper outlives an upgrade while it holds a job, and gsh stop must still end it.
func TestListAndStopKeepTheBytesOfTheFirstRelease(t *testing.T) {
	for frame, m := range map[string]message{
		"\x00\x00\x00\x13\x08\x00\x00\x00\x00\x03tok\x00\x00\x00\x0242": {verb: list, token: "tok", caller: "42", fd: noFD},
		"\x00\x00\x00\x13\x09\x00\x00\x00\x00\x03tok\x00\x00\x00\x0242": {verb: stop, token: "tok", caller: "42", fd: noFD},
		"\x00\x00\x00\x11\x0a\x00\x00\x00\x00\x017\x00\x00\x00\x0281":   {verb: pids, pids: []string{"7", "81"}, fd: noFD},
		"\x00\x00\x00\x06\x0a\x00":                                      {verb: pids, fd: noFD},
	} {
		conn, far, err := wire.Pair()
		if err != nil {
			t.Fatal(err)
		}
		near := &link{conn}
		_, _ = unix.Write(far, []byte(frame))
		if got, err := near.receive(); err != nil || !reflect.DeepEqual(got, m) {
			t.Errorf("read %q as %+v, error %v", frame, got, err)
		}
		if err := near.send(m); err != nil {
			t.Fatal(err)
		}
		sent := make([]byte, 64)
		if n, _ := unix.Read(far, sent); string(sent[:n]) != frame {
			t.Errorf("sent %q, want %q", sent[:n], frame)
		}
		near.Close()
		unix.Close(far)
	}
}
