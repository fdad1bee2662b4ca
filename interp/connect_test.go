//go:build unix

package interp

import (
	"bufio"
	"fmt"
	"net"
	"testing"
)

func TestRedirectionToASocket(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			fmt.Fprint(conn, "heard ", line)
			conn.Close()
		}
	}()
	script := fmt.Sprintf(`for host in 127.0.0.1 localhost; do exec 3<>/dev/tcp/$host/%d; echo $host >&3; cat <&3; done
: </dev/tcp/localhost/nosuchservice`, listener.Addr().(*net.TCPAddr).Port)
	want := "heard 127.0.0.1\nheard localhost\nsh: line 2: /dev/tcp/localhost/nosuchservice: Servname not supported for ai_socktype\nstatus 1\n"
	if got := newBench(t).Run(t, testShell, script); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
