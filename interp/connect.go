//go:build unix

package interp

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// connect opens /dev/tcp/host/port or /dev/udp/host/port.
func connect(network, host, service string) (fd int, err error) {
	port, err := net.LookupPort(network, service)
	if err != nil {
		return -1, errors.New("Servname not supported for ai_socktype") //nolint:staticcheck // as C words it
	}
	kind := unix.SOCK_STREAM
	if network == "udp" {
		kind = unix.SOCK_DGRAM
	}
	err = errors.New("Name or service not known") //nolint:staticcheck // as C words it
	for _, address := range addressesOf(host) {
		family, target := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Port: port, Addr: address.As16()})
		if address.Is4() {
			family, target = unix.AF_INET, &unix.SockaddrInet4{Port: port, Addr: address.As4()}
		}
		syscall.ForkLock.RLock()
		if fd, err = unix.Socket(family, kind, 0); err == nil {
			unix.CloseOnExec(fd)
		}
		syscall.ForkLock.RUnlock()
		if err != nil {
			continue
		}
		if err = unix.Connect(fd, target); err == nil {
			return fd, nil
		}
		unix.Close(fd)
	}
	return -1, err
}

func addressesOf(host string) []netip.Addr {
	var resolver net.Resolver
	// The C library obeys this variable, and Go's resolver does not.
	if slices.Contains(strings.Fields(os.Getenv("RES_OPTIONS")), "use-vc") {
		resolver.Dial = func(ctx context.Context, _, server string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", server)
		}
	}
	addresses, _ := resolver.LookupNetIP(context.Background(), "ip", host) // the caller reports an empty list
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	return addresses
}
