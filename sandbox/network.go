//go:build unix

package sandbox

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/network/proxy"
)

// network is the keeper's end of a closed network.
type network struct {
	proxy  *proxy.Server
	port   uint16
	secret string
	// troubles go to the first call.
	troubles chan Blocked
}

// socketMaker makes a descriptor in the network that commands see.
type socketMaker func(family, kind int) (int, error)

// startNetwork runs once in the keeper.
func startNetwork(settings Network, backend Backend, socket socketMaker) (n *network, err error) {
	n = &network{troubles: make(chan Blocked, len(settings.Publish))}
	config := proxy.Config{Allow: settings.Allow, Env: settings.HostEnv}
	if backend == Namespaces {
		err = n.forwardPorts(settings, socket)
	} else { // the loopback is the host's, so there is nothing to forward and someone to keep out
		n.secret = rand.Text()
		config.Secret, config.Vouch = n.secret, fromSameUser
	}
	if err == nil {
		n.proxy, err = proxy.New(config)
	}
	if err != nil {
		return nil, err
	}
	listener, err := socket.listen(unix.AF_INET, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot start the sandbox's proxy: %w", err)
	}
	n.port = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	go n.proxy.Serve(listener)
	return n, nil
}

func (n *network) forwardPorts(settings Network, inside socketMaker) error {
	hostPorts := settings.LoopbackPorts()
	for _, port := range hostPorts {
		if err := forward(port, inside, newSocket); err != nil {
			return fmt.Errorf("cannot forward the host's port %d: %w", port, err)
		}
	}
	for _, port := range slices.Compact(slices.Sorted(slices.Values(settings.Publish))) {
		if slices.Contains(hostPorts, port) {
			return fmt.Errorf("port %d is both published and the host's, so it would lead to itself: remove it from network.publish", port)
		}
		if err := forward(port, newSocket, inside); err != nil {
			// Another workspace may hold the port for a while. That must not stop all work here.
			n.troubles <- Blocked{
				Reason:  fmt.Sprintf("port %d is not published until it is free on the host (network.publish): %v", port, err),
				Instead: "carry on: the port works inside the sandbox",
			}
			go func() {
				for forward(port, newSocket, inside) != nil {
					time.Sleep(time.Second)
				}
			}()
		}
	}
	return nil
}

// forward leads a port on one network's loopback to the same port on another's.
func forward(port uint16, from, to socketMaker) error {
	dial := func() (net.Conn, error) {
		conn, err := to.dial(unix.AF_INET, port)
		if err != nil { // a server on "localhost" may have picked either family
			return to.dial(unix.AF_INET6, port)
		}
		return conn, nil
	}
	listener, err := from.listen(unix.AF_INET, port)
	if err != nil {
		return err
	}
	go proxy.Forward(listener, dial)
	if listener, err := from.listen(unix.AF_INET6, port); err == nil {
		go proxy.Forward(listener, dial)
	}
	return nil
}

func loopback(family int, port uint16) unix.Sockaddr {
	if family == unix.AF_INET6 {
		return &unix.SockaddrInet6{Addr: [16]byte{15: 1}, Port: int(port)}
	}
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: int(port)}
}

func (socket socketMaker) listen(family int, port uint16) (net.Listener, error) {
	fd, err := socket(family, unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "listener")
	defer file.Close()
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // only spares a wait after a restart
	if err := unix.Bind(fd, loopback(family, port)); err != nil {
		return nil, err
	}
	if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
		return nil, err
	}
	return net.FileListener(file)
}

func (socket socketMaker) dial(family int, port uint16) (net.Conn, error) {
	fd, err := socket(family, unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "connection")
	defer file.Close()
	if err := unix.Connect(fd, loopback(family, port)); err != nil {
		return nil, err
	}
	return net.FileConn(file)
}

// networkCall is one call's use of the network.
type networkCall struct {
	network *network
	id      string
	call    *proxy.Call

	mutex  sync.Mutex
	report func(Blocked)
	// early holds what was refused before attach.
	early    []Blocked
	attached bool
}

// open starts a call that may also reach hosts.
func (n *network) open(hosts []string) (*networkCall, error) {
	c := &networkCall{network: n, id: rand.Text()}
	c.call = n.proxy.Open(c.id, func(r proxy.Refusal) { c.blocked(Blocked{Host: r.Host, Reason: r.Reason, Allow: r.Allow}) })
	if err := c.call.Allow(hosts); err != nil {
		c.close()
		return nil, err
	}
	select {
	case trouble := <-n.troubles:
		c.blocked(trouble)
	default:
	}
	return c, nil
}

func (c *networkCall) blocked(b Blocked) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.attached {
		c.early = append(c.early, b)
	} else if c.report != nil {
		c.report(b)
	}
}

// attach is called once the caller is ready for reports.
func (c *networkCall) attach(report func(Blocked)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.report, c.attached = report, true
	for _, b := range c.early {
		report(b)
	}
	c.early = nil
}

// detach is called when the caller has gone. Nothing is reported after it returns.
func (c *networkCall) detach() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.report, c.attached = nil, true
}

// address is passed to the caller, as launch.networkAddress.
func (c *networkCall) address() string {
	return strconv.Itoa(int(c.network.port)) + " " + c.id + " " + c.network.secret
}

// allow ignores a bad pattern: the host then stays refused, with a report.
func (c *networkCall) allow(hosts []string) { _ = c.call.Allow(hosts) }

// close is called when the call's last job has ended.
func (c *networkCall) close() { c.call.Close() }

func (l *launch) proxyEndpoint() proxy.Endpoint {
	digits, login, _ := strings.Cut(l.networkAddress, " ")
	port, _ := strconv.ParseUint(digits, 10, 16)
	e := proxy.Endpoint{Port: uint16(port), Allow: l.profile.Network.Allow, Granted: l.profile.Network.Granted, Self: l.self}
	e.Call, e.Secret, _ = strings.Cut(login, " ")
	return e
}

// pointAtProxy runs in the caller, before a launch with a closed network.
func pointAtProxy(l *launch) { l.Env = proxy.Environ(l.Env, l.proxyEndpoint()) }

// runProxyCommand exits when this process is ssh's ProxyCommand.
func runProxyCommand() {
	if len(os.Args) < 2 || os.Args[1] != proxy.ConnectFlag {
		return
	}
	if err := proxy.Connect(os.Args[2:], os.Environ(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "gsh:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
