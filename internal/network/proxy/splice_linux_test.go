package proxy

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// download connects to a server through the relay.
func download(t *testing.T, serve func(net.Conn)) net.Conn {
	t.Helper()
	back, front := listen(t), listen(t)
	go AcceptEach(back, serve)
	go AcceptEach(front, func(client net.Conn) {
		Forward(client, func() (net.Conn, error) { return net.Dial("tcp", back.Addr().String()) })
	})
	conn, err := net.Dial("tcp", front.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return conn
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

// telnet, FTP and Oracle's clients send urgent data, at which splice stops.
func TestWhatFollowsUrgentDataArrives(t *testing.T) {
	before, after := noise(3<<20), noise(1<<20)
	conn := download(t, func(c net.Conn) {
		_, _ = c.Write(before)
		_ = rawTCP(c).Write(func(socket uintptr) bool { return unix.Send(int(socket), []byte("!"), unix.MSG_OOB) == nil })
		_, _ = c.Write(after)
		_, _ = io.Copy(io.Discard, c)
	})
	got := make([]byte, len(before)+len(after))
	if n, err := io.ReadFull(conn, got); err != nil || !bytes.Equal(got, slices.Concat(before, after)) {
		t.Errorf("got %d bytes, which differ or end with %v", n, err)
	}
}

func TestAnAbandonedDownloadLeavesNothingForTheNext(t *testing.T) {
	ended := make(chan struct{})
	abandoned := download(t, func(c net.Conn) {
		defer close(ended)
		_, _ = io.Copy(c, rand.Reader)
	})
	if _, err := io.CopyN(io.Discard, abandoned, 2<<20); err != nil {
		t.Fatal(err)
	}
	abandoned.Close()
	<-ended
	want := noise(4 << 20)
	if got, err := io.ReadAll(download(t, func(c net.Conn) { _, _ = c.Write(want) })); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes, which differ or end with %v", len(got), err)
	}
}
