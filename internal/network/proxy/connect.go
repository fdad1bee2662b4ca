package proxy

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

// ConnectFlag makes gsh act as ssh's ProxyCommand. A host and a port follow it.
const ConnectFlag = "--proxy-connect"

// Connect joins in and out to the host and port in args, through the proxy
// that env names. It returns when the server has no more to say.
func Connect(args []string, env environ.List, in io.Reader, out io.Writer) error {
	if len(args) != 2 {
		return errors.New("usage: gsh " + ConnectFlag + " HOST PORT")
	}
	port, err := strconv.ParseUint(args[1], 10, 16)
	if err != nil {
		return fmt.Errorf("bad port %+q", args[1])
	}
	target, err := hostpattern.NewTarget(args[0], uint16(port))
	if err != nil {
		return fmt.Errorf("bad host %+q: %w", args[0], err)
	}
	server, err := reach(env, target)
	if err != nil {
		return err
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server.Conn, in)
		closeWrite(server.Conn)
	}()
	_, err = server.in.WriteTo(out)
	return err
}

func reach(env environ.List, target hostpattern.Target) (stream, error) {
	if target.IsLoopback() && bypasses(eitherCase(env, "no_proxy"), target) {
		conn, err := DialLoopback(target.Port)
		return newStream(conn), err
	}
	own, err := parseParent(eitherCase(env, "https_proxy"))
	if err != nil {
		return stream{}, errors.New("https_proxy does not name the sandbox's proxy")
	}
	way, err := own.connect(target, tunnel)
	return way.stream, err
}
